#include <utility>

#include "families/families.hpp"

namespace tilesim {
namespace {

/// For arrays with a word for each worker, on any target.
constexpr unsigned kMostWorkers = 8;

Codelet onAllWorkers(std::string name, std::string_view file, SymbolTable variant,
                     std::vector<Field> fields) {
  return {.name = std::move(name),
          .kind = VertexKind::MultiVertex,
          .source = builtinSource(file, std::move(variant)),
          .entry = "entry",
          .fields = std::move(fields)};
}

/// A kernel built on grains.inc, which writes `out`.
Codelet dealingGrains(std::string name, std::string_view file, Type type, SymbolTable variant,
                      std::vector<Field> parameters) {
  variant["ELEMENT_BYTES"] = sizeOf(type);
  parameters.insert(parameters.begin(),
                    {field::shares("shares", "out", 8 / sizeOf(type)), field::output("out", type)});
  return onAllWorkers(std::move(name), file, std::move(variant), std::move(parameters));
}

std::vector<Codelet> seedCodelets() {
  const auto variant = [](bool save, bool seed, bool restore) {
    return SymbolTable{{"SAVE", save}, {"SEED", seed}, {"RESTORE", restore}};
  };
  const Field streams = field::scalar("streams", Type::UInt32, kMostWorkers);  // For $PRNG_1_0.
  const Field modifier = field::scalar("modifier", Type::UInt32);              // For $PRNG_1_1.
  const Field seed = field::input("seed", Type::UInt32, Layout::Pointer, sizeOf(Type::UInt32));
  const Field saved = field::output("states", Type::UInt32);
  return {
      onAllWorkers("SetSeed", "seeds.S", variant(false, true, false), {streams, modifier, seed}),
      onAllWorkers("SaveAndSetSeed", "seeds.S", variant(true, true, false),
                   {streams, modifier, seed, saved}),
      onAllWorkers("GetHwSeeds", "seeds.S", variant(true, false, false), {saved}),
      onAllWorkers("SetHwSeeds", "seeds.S", variant(false, false, true),
                   {field::input("states", Type::UInt32)}),
  };
}

void addRealCodelets(std::vector<Codelet>& all, Type type, const std::string& typeName) {
  const auto add = [&](const std::string& name, std::string_view file, SymbolTable variant,
                       std::vector<Field> parameters) {
    all.push_back(dealingGrains(name + '<' + typeName + '>', file, type, std::move(variant),
                                std::move(parameters)));
  };

  const std::string scaled = "scaled_" + typeName + ".S";
  const std::vector scaling = {field::scalar("scale", Type::Float),
                               field::scalar("centre", Type::Float)};
  add("Uniform", scaled, {{"NORMAL", 0}}, scaling);

  const Field in = field::input("in", type);
  const Field scale = field::scalar("scale", type, 4 / sizeOf(type));
  const Field threshold = field::scalar("threshold", Type::UInt32);
  add("Dropout", "dropout.S", {{"KEEP_ALL", 0}}, {in, scale, threshold});
  add("DropoutKeepAll", "dropout.S", {{"KEEP_ALL", 1}}, {in, scale});
}

}  // namespace

std::vector<Codelet> randomCodelets() {
  std::vector<Codelet> all = seedCodelets();
  addRealCodelets(all, Type::Float, "float");
  addRealCodelets(all, Type::Half, "half");
  return all;
}

}  // namespace tilesim
