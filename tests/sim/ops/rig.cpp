#include "sim/ops/rig.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <numeric>

#include <fmt/core.h>

#include "tilesim/codelets/builtins.hpp"
#include "tilesim/codelets/code_image.hpp"
#include "tilesim/isa/half.hpp"
#include "tilesim/isa/listing.hpp"

namespace tilesim::test {
namespace {

std::uint64_t anyWord(Dice& dice) { return dice.below(1ULL << 32); }

/// A few significant bits make ties, and powers of two are the ends of every type's range.
std::uint64_t edgyFloat(Dice& dice) {
  const std::uint64_t exponent =
      dice.below(8) == 0 ? dice.oneOf({0, 1, 254, 255}) : 127 - 30 + dice.below(64);
  const std::uint64_t spare = dice.oneOf({0, 12, 19, 20, 22, 23});
  const std::uint64_t fraction = dice.below(1U << 23) >> spare << spare;
  return (dice.below(2) << 31 | exponent << 23 | fraction) + dice.below(3) - 1;
}

std::uint64_t edgyElement(Dice& dice, Type type) {
  if (type == Type::Bool) return dice.below(2);
  if (dice.below(3) == 0) return anyWord(dice) << 32 | anyWord(dice);
  if (type == Type::Float) return edgyFloat(dice);
  if (type == Type::Half) return (dice.below(64) << 10) + dice.oneOf({-1, 0, 1, 0x200});
  const std::uint64_t power = 1ULL << dice.below(8 * sizeOf(type) + 1) % 64;
  return (dice.below(2) == 0 ? power : -power) + dice.below(3) - 1;
}

}  // namespace

Bits floatBits(const std::vector<float>& values) {
  Bits bits;
  for (const float value : values) bits.push_back(std::bit_cast<std::uint32_t>(value));
  return bits;
}

Bits bitsOf(const golden::Array& array) {
  Bits bits(array.size());
  for (std::size_t i = 0; i < bits.size(); ++i) bits[i] = array.bits(i);
  return bits;
}

golden::Type inGolden(Type type) { return static_cast<golden::Type>(type); }

Bits edgyBits(Dice& dice, Type type, std::size_t count) {
  Bits bits(count);
  for (std::uint64_t& element : bits) element = edgyElement(dice, type);
  return bits;
}

FloatMode anyRounding(Dice& dice) {
  return {.stochasticRounding = dice.below(2) == 0, .nanOnOverflow = dice.below(2) == 0};
}

Rig::Rig(const Target& target, const FloatMode& mode)
    : graph(target),
      chip({target.tiles, target.workers, mode.stochasticRounding, mode.nanOnOverflow}) {
  chip.setSeed({.value = 0x0123456789ABCDEF});
  setFloatMode(graph, mode, program);
}

Tensor Rig::give(const Tensor& tensor, const Bits& bits) {
  return given_.emplace_back(tensor, bits).first;
}

Tensor Rig::input(Type type, const Bits& bits) {
  return give(addOnTile(graph, type, {bits.size()}, 0), bits);
}

Tensor Rig::inputBeforeNans(Type type, const Bits& bits) {
  Bits padded = bits;
  padded.resize(bits.size() + kReadAheadBytes, type == Type::Half ? 0x7C01 : 0x7F800001);
  return input(type, padded).slice(0, bits.size());
}

ModelledView Rig::anyVariable(Dice& dice, Type type) {
  ModelledView variable = dice.variable(graph, type);
  give(variable.tensor, edgyBits(dice, type, variable.ids.size()));
  if (type == Type::Quarter) give(variable.tensor.getMetadata(), {dice.below(256)});
  return variable;
}

Tensor Rig::anyTensor(Dice& dice, Type type, const Shape& shape) {
  const std::size_t elements =
      std::accumulate(shape.begin(), shape.end(), std::size_t{1}, std::multiplies{});
  const std::size_t first = dice.below(2) * dice.below(8);
  const Tensor whole = graph.addVariable(type, {first + elements});
  mapTensorLinearly(graph, whole, {dice.below(40), 1 + dice.below(4), dice.tileOf(graph)});
  give(whole, edgyBits(dice, type, first + elements));
  const Tensor part = whole.slice(first, first + elements);
  if (shape.size() != 2 || dice.below(2) == 0) return part.reshape(shape);
  return part.reshape({shape[1], shape[0]}).transpose();
}

void Rig::useFallbacks() {
  for (Codelet codelet : builtinCodelets()) {
    if (!codelet.separation) continue;
    codelet.entry = codelet.separation->fallbackEntry;
    codelet.separation.reset();
    graph.addCodelet(std::move(codelet));
  }
}

Engine& Rig::engine() {
  if (engine_) return *engine_;
  engine_.emplace(graph, program, SimulationOptions{.threads = 1});
  for (const auto& [tensor, bits] : given_) {
    golden::Array array(inGolden(tensor.elementType()), tensor.shape());
    for (std::size_t i = 0; i < array.size(); ++i) array.setBits(i, bits.at(i));
    engine_->writeTensor(tensor, array.bytes());
  }
  for (unsigned tile = 0; tile < graph.getTarget().tiles; ++tile) {
    for (unsigned worker = 0; worker < graph.getTarget().workers; ++worker) {
      const golden::Generator& state = chip.generator(tile, worker);
      engine_->tile(TileId{tile}).setGenerator(workerId(worker), {state.s0, state.s1});
    }
  }
  return *engine_;
}

RunStatistics Rig::run() { return engine().run(); }

golden::Array Rig::read(const Tensor& tensor) {
  const bool isQuarter = tensor.elementType() == Type::Quarter;
  const auto metadata = isQuarter ? read(tensor.getMetadata()).bits(0) : 0;
  golden::Array array(inGolden(tensor.elementType()), tensor.shape(),
                      static_cast<std::uint8_t>(metadata));
  engine().readTensor(tensor, array.bytes());
  return array;
}

golden::Layout Rig::layoutOf(const Tensor& tensor) const {
  golden::Layout layout;
  for (const std::vector<Interval>& intervals : graph.getTileMappingInMemoryOrder(tensor)) {
    layout.emplace_back();
    for (const auto [begin, end] : intervals) layout.back().push_back({begin, end});
  }
  return layout;
}

testing::AssertionResult Rig::matches(const Tensor& tensor, const golden::Array& expected) {
  const golden::Array actual = read(tensor);
  if (actual.type() != expected.type() || actual.shape() != expected.shape()) {
    return testing::AssertionFailure() << "the type or shape is wrong";
  }
  for (std::size_t i = 0; i < actual.size(); ++i) {
    if (actual.bits(i) == expected.bits(i)) continue;
    return testing::AssertionFailure()
           << fmt::format("element {} of {} is {:#x}, not {:#x}", i, actual.size(), actual.bits(i),
                          expected.bits(i));
  }
  for (unsigned tile = 0; tile < graph.getTarget().tiles; ++tile) {
    for (unsigned worker = 0; worker < graph.getTarget().workers; ++worker) {
      const golden::Generator& state = chip.generator(tile, worker);
      if (engine().tile(TileId{tile}).generator(workerId(worker)) ==
          GeneratorState{state.s0, state.s1})
        continue;
      return testing::AssertionFailure()
             << fmt::format("the generator of tile {}, worker {} differs", tile, worker);
    }
  }
  return testing::AssertionSuccess();
}

std::string Rig::refusal(const std::function<void()>& action) const {
  const auto sizes = [this] {
    return std::array{graph.getNumVariables(), graph.getNumComputeSets(), graph.getNumVertices(),
                      program.steps().size()};
  };
  const auto before = sizes();
  const std::string message = errorOf(action);
  return sizes() == before ? message : "(the graph changed)";
}

std::vector<std::uint64_t> loopSlots(std::string_view codelet) {
  const Target target;
  const CodeImage image({&builtinCodelet(codelet), 1}, {target.workers, target.memoryBytes});
  const Program& code = *image.program();
  const Address entry = image.label(0, builtinCodelet(codelet).entry);
  std::vector<std::uint64_t> slots;
  Address innerBegin = 0;
  for (const CodeLoop& loop : findLoops(code, {target.slots, target.misalignedBranchSlots})) {
    // Code that branches back over an earlier loop is not innermost.
    if (loop.begin >= entry && loop.begin > innerBegin) slots.push_back(loop.slots);
    innerBegin = std::max(innerBegin, loop.begin);
  }
  return slots;
}

}  // namespace tilesim::test
