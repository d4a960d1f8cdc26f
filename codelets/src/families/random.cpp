#include <utility>

#include "families/families.hpp"

namespace tilesim {
namespace {

Codelet onAllWorkers(std::string name, std::string_view file, SymbolTable variant,
                     std::vector<Field> fields) {
  return {.name = std::move(name),
          .kind = VertexKind::MultiVertex,
          .source = builtinSource(file, std::move(variant)),
          .entry = "entry",
          .fields = std::move(fields)};
}

/// A kernel built on grains.inc, which writes `out`. The default grain is 8 bytes' worth.
Codelet dealingGrains(std::string name, std::string_view file, Type type, SymbolTable variant,
                      std::vector<Field> parameters, std::optional<unsigned> grain = {}) {
  variant["ELEMENT_BYTES"] = sizeOf(type);
  parameters.insert(parameters.begin(),
                    {field::shares("shares", "out", grain.value_or(8 / sizeOf(type))),
                     field::output("out", type)});
  return onAllWorkers(std::move(name), file, std::move(variant), std::move(parameters));
}

std::vector<Codelet> seedCodelets() {
  const auto variant = [](bool save, bool seed, bool restore, bool mixed = false) {
    return SymbolTable{{"SAVE", save}, {"SEED", seed}, {"RESTORE", restore}, {"MIXED", mixed}};
  };
  const Field streams = field::scalar("streams", Type::UInt32, kMostWorkers);  // For $PRNG_1_0.
  const Field modifier = field::scalar("modifier", Type::UInt32);              // For $PRNG_1_1.
  const Field seed = field::input("seed", Type::UInt32, Layout::Pointer, sizeOf(Type::UInt32));
  const Field replica =
      field::input("replica", Type::UInt32, Layout::Pointer, sizeOf(Type::UInt32));
  const Field saved = field::output("states", Type::UInt32);
  return {
      onAllWorkers("SetSeed", "seeds.S", variant(false, true, false), {streams, modifier, seed}),
      onAllWorkers("SaveAndSetSeed", "seeds.S", variant(true, true, false),
                   {streams, modifier, seed, saved}),
      onAllWorkers("SetMixedSeed", "seeds.S", variant(false, true, false, true),
                   {streams, modifier, seed, replica}),
      onAllWorkers("SaveAndSetMixedSeed", "seeds.S", variant(true, true, false, true),
                   {streams, modifier, seed, replica, saved}),
      onAllWorkers("GetHwSeeds", "seeds.S", variant(true, false, false), {saved}),
      onAllWorkers("SetHwSeeds", "seeds.S", variant(false, false, true),
                   {field::input("states", Type::UInt32)}),
  };
}

/// A value of the type, repeated to fill a word.
Field wordOf(std::string name, Type type) {
  return field::scalar(std::move(name), type, 4 / sizeOf(type));
}

Codelet bernoulliCodelet(Type type, const std::string& typeName) {
  return dealingGrains("Bernoulli<" + typeName + '>', "plain_draws.S", type, {{"BERNOULLI", 1}},
                       {wordOf("one", type), wordOf("threshold", Type::UInt32)});
}

/// Its file says what `starts` and `end` are.
Codelet truncatedNormalCodelet(Type type, const std::string& typeName) {
  return onAllWorkers(
      "TruncatedNormal<" + typeName + '>', "truncated_normal.S", {{"ELEMENT_BYTES", sizeOf(type)}},
      {field::scalar("starts", Type::Int32, kMostWorkers), wordOf("stddev", Type::Float),
       wordOf("mean", Type::Float), wordOf("bound", type), wordOf("retries", Type::UInt32),
       field::output("out", type), wordOf("end", Type::UInt32), wordOf("leftover", Type::UInt32)});
}

void addRealCodelets(std::vector<Codelet>& all, Type type, const std::string& typeName) {
  const auto add = [&](const std::string& name, std::string_view file, SymbolTable variant,
                       std::vector<Field> parameters) {
    all.push_back(dealingGrains(name + '<' + typeName + '>', file, type, std::move(variant),
                                std::move(parameters)));
  };

  const std::string scaled = "scaled_" + typeName + ".S";
  const std::vector scaling = {wordOf("scale", Type::Float), wordOf("centre", Type::Float)};
  add("Uniform", scaled, {{"NORMAL", 0}, {"PART", 0}}, scaling);
  add("Normal", scaled, {{"NORMAL", 1}, {"PART", 0}}, scaling);
  if (type == Type::Float) add("UniformPart", scaled, {{"NORMAL", 0}, {"PART", 1}}, scaling);

  const Field in = field::input("in", type);
  const Field scale = wordOf("scale", type);
  add("Dropout", "dropout.S", {{"KEEP_ALL", 0}}, {in, scale, wordOf("threshold", Type::UInt32)});
  add("DropoutKeepAll", "dropout.S", {{"KEEP_ALL", 1}}, {in, scale});

  all.push_back(bernoulliCodelet(type, typeName));
  all.push_back(truncatedNormalCodelet(type, typeName));
}

void addIntegerCodelets(std::vector<Codelet>& all) {
  const auto addScaled = [&](std::string name, bool shortRange, unsigned wordsPerDraw) {
    all.push_back(dealingGrains(std::move(name), "scaled_int.S", Type::Int32,
                                {{"SHORT_RANGE", shortRange}, {"WORDS_PER_DRAW", wordsPerDraw}},
                                {wordOf("min", Type::Int32), wordOf("range", Type::UInt32)},
                                wordsPerDraw));
  };
  addScaled("UniformShort<int>", true, 2);
  addScaled("UniformNarrow<int>", false, 2);
  addScaled("UniformWide<int>", false, 1);
  all.push_back(
      dealingGrains("UniformFull<int>", "plain_draws.S", Type::Int32, {{"BERNOULLI", 0}}, {}));
  all.push_back(bernoulliCodelet(Type::Int32, "int"));
}

}  // namespace

std::vector<Codelet> randomCodelets() {
  std::vector<Codelet> all = seedCodelets();
  addRealCodelets(all, Type::Float, "float");
  addRealCodelets(all, Type::Half, "half");
  addIntegerCodelets(all);
  return all;
}

}  // namespace tilesim
