#include "sim/random/rig.hpp"

#include <array>

#include <fmt/core.h>

#include "tilesim/sim/random.hpp"

namespace tilesim::test {

std::string describe(const Call& call) {
  constexpr std::array kNames = {"uniform",         "logUniform", "bernoulli",    "normal",
                                 "truncatedNormal", "dropout",    "shapedDropout"};
  return fmt::format("{}({}, {}, {}, {})", kNames.at(static_cast<std::size_t>(call.op)),
                     nameOf(call.type), call.first, call.second, call.third);
}

Tensor RandomRig::linear(Type type, std::size_t elements) {
  Tensor tensor = graph.addVariable(type, {elements});
  mapTensorLinearly(graph, tensor);
  return tensor;
}

Tensor RandomRig::constant(Type type, const Shape& shape, const Values& values) {
  Tensor tensor = graph.addConstant(type, shape, values);
  mapTensorLinearly(graph, tensor);
  return tensor;
}

Tensor RandomRig::seedTensor(std::uint64_t value) {
  return constant(Type::UInt32, {2}, {value & 0xFFFFFFFF, value >> 32});
}

Tensor RandomRig::add(const Call& call, const std::optional<golden::Seed>& seed,
                      const Tensor& reference, const std::optional<Tensor>& input) {
  const Tensor words = seed ? seedTensor(seed->value) : Tensor();
  const Tensor* const s = seed ? &words : nullptr;
  const std::uint32_t m = seed ? seed->modifier : 77;  // Without a seed it must not matter.
  const Tensor x = input.value_or(reference);
  const auto [op, type, a, b, c, clonesRef] = call;
  switch (op) {
    case Op::Uniform: return uniform(graph, s, m, reference, type, a, b, program);
    case Op::LogUniform: return logUniform(graph, s, m, reference, type, a, b, program, c);
    case Op::Bernoulli: return bernoulli(graph, s, m, reference, type, a, program);
    case Op::Normal: return normal(graph, s, m, reference, type, a, b, program);
    case Op::TruncatedNormal:
      return truncatedNormal(graph, s, m, reference, type, a, b, c, program);
    case Op::Dropout: return dropout(graph, s, m, x, reference, a, b, clonesRef, program);
    case Op::ShapedDropout: break;
  }
  return shapedDropout(graph, s, m, x, reference, a, b, program);
}

golden::Array RandomRig::expect(const Call& call, const std::optional<golden::Seed>& seed,
                                const golden::Layout& layout) {
  const golden::Type type = inGolden(call.type);
  const double a = call.first;
  const double b = call.second;
  switch (call.op) {
    case Op::Uniform: return golden::uniform(chip, seed, layout, type, a, b);
    case Op::LogUniform: return golden::logUniform(chip, seed, layout, type, a, b, call.third);
    case Op::Bernoulli: return golden::bernoulli(chip, seed, layout, type, a);
    case Op::Normal: return golden::normal(chip, seed, layout, type, a, b);
    default: return golden::truncatedNormal(chip, seed, layout, type, a, b, call.third);
  }
}

std::vector<double> RandomRig::values(const Tensor& tensor) {
  const golden::Array array = read(tensor);
  std::vector<double> numbers(array.size());
  for (std::size_t i = 0; i < numbers.size(); ++i) numbers[i] = array.value(i);
  return numbers;
}

std::vector<double> RandomRig::runFor(const Tensor& tensor) {
  run();
  return values(tensor);
}

std::vector<GeneratorState> RandomRig::generators() {
  std::vector<GeneratorState> states;
  for (unsigned tile = 0; tile < graph.getTarget().tiles; ++tile) {
    for (unsigned worker = 0; worker < graph.getTarget().workers; ++worker) {
      states.push_back(engine().tile(TileId{tile}).generator(workerId(worker)));
    }
  }
  return states;
}

}  // namespace tilesim::test
