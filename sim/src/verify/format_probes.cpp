// The forms of quantise, unpack and accumulate that need more than one flat input.

#include "ops/families.hpp"
#include "ops/formats/kernels.hpp"
#include "verify/cases.hpp"

namespace tilesim {
namespace {

/// One awkward value can hide all the others in its row or block. So either the rows are short, or
/// their values are finite and of a moderate size.
std::vector<HostArray> rowsOf(std::initializer_list<Type> types, std::size_t elements,
                              std::mt19937_64& random) {
  const bool areLong = random() % 2 == 0;
  const std::size_t few = 1 + random() % 5;
  const Shape shape = areLong ? Shape{few, elements / few} : Shape{elements / few, few};
  std::vector<HostArray> inputs;
  for (const Type type : types) {
    HostArray& input = inputs.emplace_back(awkwardValues(type, shape, random));
    for (std::size_t i = 0; areLong && isReal(type) && i < input.size(); ++i) {
      input.setBits(i,
                    type == Type::Half ? random() & 0xBFFF : 0x3C000000 | (random() & 0x83FFFFFF));
    }
  }
  return inputs;
}

std::vector<HostArray> oneInput(Type type, std::size_t elements, std::mt19937_64& random) {
  return rowsOf({type}, elements, random);
}

std::vector<HostArray> twoInputs(Type type, std::size_t elements, std::mt19937_64& random) {
  return rowsOf({type, type}, elements, random);
}

std::vector<HostArray> oneAndBits(Type type, std::size_t elements, std::mt19937_64& random) {
  return rowsOf({type, Type::UInt32}, elements, random);
}

std::vector<HostArray> twoAndBits(Type type, std::size_t elements, std::mt19937_64& random) {
  return rowsOf({type, type, Type::UInt32}, elements, random);
}

std::vector<HostArray> codesAndScales(Type type, std::size_t elements, std::mt19937_64& random) {
  std::vector<HostArray> inputs = oneInput(type, elements, random);
  inputs.push_back(awkwardValues(type, mxScalesShape(inputs[0].shape()), random));
  return inputs;
}

/// The form with those inputs that suits the checks' settings.
Operation formProbe(std::string_view name, const Names& inputs,
                    decltype(CodeletCheck::makeInputs) makeInputs,
                    std::vector<CodeletCheck> checks) {
  const Operation& operation = findOperation(name);
  Operation probe = formFor(operation, {operation.options, checks[0].settings[0]}, inputs);
  probe.checks = std::move(checks);
  for (CodeletCheck& check : probe.checks) check.makeInputs = makeInputs;
  return probe;
}

}  // namespace

std::span<const Operation> formatProbes() {
  using enum Type;
  const Settings fewBits = {{"round", "sx"}, {"random-bits", "5"}};
  // clang-format off
  static const std::vector<Operation> all = {
    formProbe("quantise", {"x", "bits"}, oneAndBits, {
      forFormats("Quantise<float,float,sx,ieee,given_bits>", Float, {"e4m3fn", "e5m2"}, fewBits)}),
    formProbe("quantise", {"x"}, oneInput, {
      forFormats("Mx<float,uint8,find>", Float, {"mxfp8_e5m2", "mxfp4_e2m1", "mxint8"}),
      forFormats("Mx<half,uint8,find>", Half, {"mxfp8_e4m3", "mxfp6_e3m2"}),
      forFormats("Mx<float,float,divide>", Float, {"mxfp8_e5m2", "mxfp6_e2m3"}, {{"round", "sr"}}),
      forFormats("Mx<float,float,divide>", Float, {"mxfp8_e5m2", "mxfp6_e2m3"}, {{"round", "ro"}})}),
    formProbe("quantise", {"x"}, oneInput, {
      forFormats("Mx<half,float,divide,integers>", Half, {"mxint8"}, {{"packed", "true"}}),
      forFormats("Mx<half,float,divide,integers>", Half, {"mxint8"}, {{"packed", "true"}, {"round", "ru"}})}),
    formProbe("unpack", {"x"}, codesAndScales, {
      forFormats("Mx<float,float,multiply>", UInt8, {"mxfp8_e5m2", "mxfp8_e4m3"}),
      forFormats("Mx<float,float,multiply,integers>", UInt8, {"mxint8"})}),
    formProbe("accumulate", {"x"}, oneInput, {
      forFormats("Accumulate<float,float,sr,magic,ieee>", Float, {"float16", "e5m2"}, {{"round", "sr"}}),
      forFormats("Accumulate<half,float,unit>", Half, {"float16"}, {{"round", "unit"}})}),
    formProbe("accumulate", {"x", "y"}, twoInputs, {
      forFormats("Accumulate<half,float,dot,rn,lifts,ieee>", Half, {"bfloat16", "float32"})}),
    formProbe("accumulate", {"x", "y", "bits"}, twoAndBits, {
      forFormats("Accumulate<float,float,dot,sx,ieee,given_bits>", Float, {"float16", "e4m3fn"}, fewBits)}),
  };
  // clang-format on
  return all;
}

}  // namespace tilesim
