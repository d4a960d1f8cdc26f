#include <array>

#include "ops/formats/golden_formats.hpp"
#include "tilesim/codelets/quantise.hpp"
#include "tilesim/sim/float_format.hpp"
#include "verify/cases.hpp"

namespace tilesim {
namespace {

/// Each kind of special code, and each end of the ranges of e, m and the bias.
constexpr auto kSweptFormats = std::to_array<const char*>(
    {"e4m3fn", "e=4,m=3", "e5m2", "e=6,m=9", "e4m3fnuz", "binary8p3se", "float8_e4m3",
     "e=3,m=4,subnormals=off", "e2m1fn", "e=0,m=7,bias=2,subnormals=off", "e=1,m=6,bias=1",
     "e=7,m=0,bias=60", "e=6,m=9,subnormals=off", "e=7,m=3,bias=100", "e=2,m=3,bias=-125",
     "e=8,m=11"});

struct SweptMode {
  Type input;
  const char* round;
  bool saturates;
  bool packs;
};

constexpr auto kSweptModes = std::to_array<SweptMode>({{Type::Float, "rn", false, true},
                                                       {Type::Half, "rn", false, false},
                                                       {Type::Float, "sr", true, false},
                                                       {Type::Half, "ra", true, false},
                                                       {Type::Float, "ra", false, false},
                                                       {Type::Half, "ru", false, false},
                                                       {Type::Float, "ru", false, false},
                                                       {Type::Half, "rd", false, false},
                                                       {Type::Float, "rd", true, true},
                                                       {Type::Half, "rz", true, true}});

constexpr unsigned kWidestCode = 16;

void addCheck(Operation& operation, Type type, Settings settings) {
  operation.checks.push_back({std::string(kFormatParametersCodelet), type, {std::move(settings)}});
}

/// A format's constants show only through the kernels that load them, and each loads few.
Operation sweptQuantise() {
  Operation quantise = findOperation("quantise");
  quantise.checks.clear();
  for (const char* name : kSweptFormats) {
    for (const SweptMode& mode : kSweptModes) {
      Settings settings = {{"format", name}, {"round", mode.round}};
      const FloatFormat format = parseFloatFormat(name);
      // Without an exponent there is no NaN to overflow to.
      if (mode.saturates || format.exponentBits == 0) settings.emplace("saturate", true);
      if (mode.packs && format.width() <= kWidestCode) settings.emplace("packed", true);
      addCheck(quantise, mode.input, std::move(settings));
    }
  }
  return quantise;
}

Operation sweptUnpack() {
  Operation unpack = findOperation("unpack");
  unpack.checks.clear();
  for (const char* name : kSweptFormats) {
    const FloatFormat format = parseFloatFormat(name);
    if (format.width() > kWidestCode) continue;
    const Type codes = format.width() <= 8 ? Type::UInt8 : Type::UInt16;
    addCheck(unpack, codes, {{"format", name}});
    if (format.fitsHalf()) addCheck(unpack, codes, {{"format", name}, {"to", "float16"}});
  }
  return unpack;
}

/// What the command line cannot ask for: left-aligned codes, and a format that is read at run time.
GfloatCast paddedCast(const OptionValues& options) {
  const FloatFormat format = options.parse("format", parseFloatFormat);
  return {{.format = format,
           .calculation = Type::Float,
           .storage = format.width() <= 8 ? Type::Int8 : Type::Int16,
           .native = Type::Float},
          {.saturate = true}};
}

Tensor buildVaryingCast(const BuildCall& call) {
  GfloatCast cast = paddedCast(call.options);
  const Tensor descriptor = call.graph.addConstant(Type::UInt32, {1}, cast.format().descriptor());
  call.graph.setTileMapping(descriptor, 0);
  cast.createCastOpParamsTensor(call.graph, call.program, descriptor);
  return call.reference.elementType() == Type::Float
             ? cast.castNativeToGfloat(call.graph, call.reference, call.program)
             : cast.castGfloatToNative(call.graph, call.reference, call.program);
}

golden::Array goldenVaryingCast(const GoldenCall& call) {
  const GfloatCast cast = paddedCast(call.options);
  return call.type == golden::Type::Float
             ? castInGolden(call.chip, call.layout, call.inputs[0], cast)
             : golden::unpack(toGolden(cast.format()), call.inputs[0], golden::Type::Float);
}

Operation varyingCast() {
  Operation cast = {.name = "a cast with a run-time format and left-aligned codes",
                    .options = {{"format", OptionKind::Word}},
                    .inputs = {"x"},
                    .types = {Type::Float, Type::Int8, Type::Int16},
                    .build = buildVaryingCast,
                    .golden = goldenVaryingCast};
  cast.result = [](const OptionValues& options, std::span<const TensorType> operands) {
    const auto& [type, shape] = operands[0];
    return TensorType{type == Type::Float ? paddedCast(options).storageType() : Type::Float, shape};
  };
  for (const char* name : {"e=3,m=2", "e=4,m=7,inf=off", "e=3,m=2,specials=top-code"}) {
    const Settings settings = {{"format", name}};
    addCheck(cast, Type::Float, settings);
    addCheck(cast, paddedCast({cast.options, settings}).storageType(), settings);
  }
  return cast;
}

/// This alpha admits only a Gaussian of zero, so about one element in 100 runs out of retries.
Operation starvedTruncatedNormal() {
  Operation truncated = findOperation("truncated-normal");
  for (CodeletCheck& check : truncated.checks) check.settings = {{{"alpha", "0.031"}}};
  return truncated;
}

}  // namespace

std::span<const Operation> singleCases() {
  static const std::array all = {varyingCast(), sweptUnpack(), sweptQuantise(),
                                 starvedTruncatedNormal()};
  return all;
}

}  // namespace tilesim
