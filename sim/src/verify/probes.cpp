#include <algorithm>
#include <utility>

#include "ops/families.hpp"
#include "support/shape.hpp"
#include "tilesim/codelets/copy.hpp"
#include "tilesim/golden/random.hpp"
#include "tilesim/sim/mapping.hpp"
#include "tilesim/sim/random.hpp"
#include "verify/cases.hpp"

namespace tilesim {
namespace {

golden::Array unchanged(const GoldenCall& call) { return call.inputs[0]; }

/// Adds nothing to the setSeed that a job starts with.
Operation setSeedProbe() {
  return {.name = "setSeed",
          .inputs = {"x"},
          .types = {Type::UInt32},
          .build = [](const BuildCall& call) { return call.reference; },
          .golden = unchanged,
          .checks = {{"SetSeed", Type::UInt32}}};
}

/// Sets a mixed seed for good, and then for one operation.
Operation mixedSeedProbe() {
  static constexpr std::uint32_t kReplica = 1023;
  const auto build = [](const BuildCall& call) {
    if (call.seed == nullptr) return call.reference;
    const Tensor replica = call.graph.addConstant(Type::UInt32, {1}, kReplica);
    call.graph.setTileMapping(replica, 0);
    const Tensor seed = concat(*call.seed, replica);
    call.graph.setSeeding(Seeding::Mixed);
    setSeed(call.graph, seed, call.modifier, call.program);
    return uniform(call.graph, &seed, call.modifier, call.reference, Type::Float, 0, 1,
                   call.program);
  };
  const auto golden = [](const GoldenCall& call) {
    if (!call.seed) return unchanged(call);
    const golden::Seed seed = {call.seed->value, call.seed->modifier, true, kReplica};
    call.chip.setSeed(seed);
    return golden::uniform(call.chip, seed, call.layout, call.type, 0, 1);
  };
  return {.name = "mixed seeding",
          .inputs = {"x"},
          .types = {Type::Float},
          .takesSeed = true,
          .build = build,
          .golden = golden,
          .checks = {{"SetMixedSeed", Type::Float}, {"SaveAndSetMixedSeed", Type::Float}}};
}

Shape shapeOfStates(const Target& target) { return {target.tiles, target.workers, 4}; }

Operation getHwSeedsProbe() {
  const auto golden = [](const GoldenCall& call) {
    const std::vector<std::uint32_t> words = call.chip.getHwSeeds();
    golden::Array result(golden::Type::UInt32, {words.size()});
    for (std::size_t i = 0; i < words.size(); ++i) result.setBits(i, words[i]);
    return result;
  };
  return {
      .name = "getHwSeeds",
      .types = {Type::UInt32},
      .build = [](const BuildCall& call) { return getHwSeeds(call.graph, call.program); },
      .golden = golden,
      .checks = {{.codelet = "GetHwSeeds", .type = Type::UInt32, .resultShape = shapeOfStates}}};
}

/// Loads the generators with the input, repeated as often as it takes.
Operation setHwSeedsProbe() {
  const auto build = [](const BuildCall& call) {
    const Tensor& x = call.reference;
    if (x.numElements() == 0) return x;
    const Shape shape = shapeOfStates(call.graph.getTarget());
    const std::size_t words = shape[0] * shape[1] * shape[2];
    setHwSeeds(call.graph,
               x.broadcast(words / x.numElements() + 1, 0).slice(0, words).reshape(shape),
               call.program);
    return x;
  };
  const auto golden = [](const GoldenCall& call) {
    const golden::Array& x = call.inputs[0];
    std::vector<std::uint32_t> words = call.chip.getHwSeeds();
    for (std::size_t i = 0; i < words.size() && x.size() > 0; ++i) {
      words[i] = static_cast<std::uint32_t>(x.bits(i % x.size()));
    }
    call.chip.setHwSeeds(words);
    return x;
  };
  return {.name = "setHwSeeds",
          .inputs = {"x"},
          .types = {Type::UInt32},
          .build = build,
          .golden = golden,
          .checks = {{"SetHwSeeds", Type::UInt32}}};
}

std::size_t count(const OptionValues& options, std::string_view name) {
  return static_cast<std::size_t>(options.real(name));
}

/// y = x[first::step], whose alignments and strides reach each loop of the codelet.
Operation copyProbe() {
  const auto build = [](const BuildCall& call) {
    const std::size_t size = call.reference.numElements();
    const Tensor source = call.reference.slice(std::min(count(call.options, "first"), size), size)
                              .subSample(count(call.options, "step"), 0);
    Tensor copy = call.graph.addVariable(source.elementType(), source.shape(), "copy");
    mapTensorLinearly(call.graph, copy);
    call.program.add(program::Copy{source, copy});
    return copy;
  };
  const auto golden = [](const GoldenCall& call) {
    const golden::Array& x = call.inputs[0];
    const std::size_t first = std::min(count(call.options, "first"), x.size());
    const std::size_t step = count(call.options, "step");
    golden::Array copy(x.type(), {(x.size() - first + step - 1) / step});
    for (std::size_t i = 0; i < copy.size(); ++i) copy.setBits(i, x.bits(first + i * step));
    return copy;
  };
  Operation copy = {.name = "copy",
                    .options = {{"first", OptionKind::Real, "0"}, {"step", OptionKind::Real, "1"}},
                    .inputs = {"x"},
                    .types = {Type::UInt8, Type::UInt16, Type::UInt32, Type::UInt64},
                    .build = build,
                    .golden = golden};
  copy.result = [](const OptionValues& options, std::span<const TensorType> operands) {
    const std::size_t size = operands[0].shape.at(0);
    const std::size_t left = size - std::min(count(options, "first"), size);
    return TensorType{operands[0].type, {ceilDiv(left, count(options, "step"))}};
  };
  for (const Type type : copy.types) {
    copy.checks.push_back(
        {std::string(kCopyCodelet),
         type,
         {{}, {{"first", "1"}}, {{"first", "3"}}, {{"first", "1"}, {"step", "3"}}}});
  }
  return copy;
}

/// Fills x[first:], which starts at each alignment, and may end in the same word.
Operation fillSliceProbe() {
  Operation probe = findOperation("fill");
  probe.name = "fill from an offset";
  probe.inputs = {"x"};
  probe.options.push_back({"first", OptionKind::Real, "0"});
  for (CodeletCheck& check : probe.checks) {
    for (const Settings& settings : std::exchange(check.settings, {})) {
      for (const char* first : {"1", "2", "3", "4", "5", "6", "7"}) {
        check.settings.emplace_back(settings).emplace("first", first);
      }
    }
  }
  probe.build = [fill = probe.build](const BuildCall& call) {
    const std::size_t size = call.reference.numElements();
    BuildCall part = call;
    part.reference = call.reference.slice(std::min(count(call.options, "first"), size), size);
    fill(part);
    return call.reference;
  };
  probe.golden = [fill = probe.golden](const GoldenCall& call) {
    golden::Array result = fill(call);
    const std::size_t first = std::min(count(call.options, "first"), result.size());
    for (std::size_t i = 0; i < first; ++i) result.setBits(i, call.inputs[0].bits(i));
    return result;
  };
  return probe;
}

}  // namespace

std::span<const Operation> probes() {
  static const std::vector<Operation> all = {
      setSeedProbe(),  mixedSeedProbe(), getHwSeedsProbe(), setHwSeedsProbe(), copyProbe(),
      fillRunsProbe(), fillSliceProbe(), sumBlocksProbe(),  maxBlocksProbe(),  linearMatmulProbe()};
  return all;
}

}  // namespace tilesim
