#include <fmt/core.h>

#include "ops/families.hpp"
#include "ops/formats/golden_formats.hpp"
#include "ops/formats/kernels.hpp"
#include "ops/formats/options.hpp"
#include "ops/formats/spelling.hpp"
#include "ops/rounding_errors.hpp"
#include "support/parse.hpp"
#include "tilesim/golden/mx.hpp"

namespace tilesim {
namespace {

bool isMx(const OptionValues& options) { return options.parse("format", findMxFormat).has_value(); }
MxFormat mxFormatOf(const OptionValues& options) { return *options.parse("format", findMxFormat); }

Type codeType(const FloatFormat& format) {
  if (format.width() > 16) {
    throw Error(fmt::format("codes have at most 16 bits, and this format has {}", format.width()));
  }
  return format.width() <= 8 ? Type::UInt8 : Type::UInt16;
}

GfloatCast quantiserFor(const OptionValues& options, Type input) {
  const FloatFormat format = formatOf(options);
  Type storage = format.fitsHalf() ? input : Type::Float;
  if (options.isOn("packed"))
    storage = options.read("packed", [&](auto& /*on*/) { return codeType(format); });
  return {{.format = format, .calculation = Type::Float, .storage = storage}, roundingOf(options)};
}

Tensor buildQuantise(const BuildCall& call) {
  GfloatCast cast = quantiserFor(call.options, call.reference.elementType());
  cast.createCastOpParamsTensor(call.graph, call.program);
  if (const std::optional<Tensor> bits = randomBitsOf(call)) {
    return cast.castNativeToGfloat(call.graph, call.inputs[0], *bits, call.program);
  }
  return cast.castNativeToGfloat(call.graph, call.inputs[0], call.program);
}

golden::Array goldenQuantise(const GoldenCall& call) {
  const GfloatCast cast =
      quantiserFor(call.options, call.type == golden::Type::Half ? Type::Half : Type::Float);
  return castInGolden(call.chip, call.layout, call.inputs[0], cast, randomBitsOf(call));
}

TensorType quantiseResult(const OptionValues& options, std::span<const TensorType> operands) {
  return {quantiserFor(options, operands[0].type).storageType(), operands[0].shape};
}

bool quantiseDraws(const OptionValues& options, Type /*type*/, bool /*stochasticRounding*/) {
  return isRandom(roundingOf(options).mode);
}

/// Rounding to odd is of use only on the way to a format that is two or more bits shorter.
NpyOptions quantiseNarrowing(const OptionValues& options) {
  const bool isShort = isMx(options) || formatOf(options).fractionBits <= 21;
  return {isShort ? Narrowing::ToOdd : Narrowing::Nearest};
}

std::optional<std::string> quantiseWarning(const OptionValues& options, Type input) {
  if (auto warning = warnOfUnusedBits(options)) return warning;
  if (input == Type::Half && !options.isOn("packed") &&
      (isMx(options) || !formatOf(options).fitsHalf())) {
    return "float16 does not hold all of the format's values, so the result is float32";
  }
  return std::nullopt;
}

std::optional<RoundingReport> quantiseReport(const ReportCall& call) {
  RoundingReport report =
      reportQuantise(quantiserFor(call.options, call.input.type()), call.input, call.output);
  if (call.inputs.size() > 1) report.standardErrorsOff = 0;  // The bits were not the chip's.
  return report;
}

Operation quantiseOperation() {
  return {.name = "quantise",
          .alias = "quantize",
          .summary = "rounds each element to any float format, or to an MX format",
          .options = roundingOptions("rn or ra (nearest: ties to even, or away), rz, ru or rd "
                                     "(towards zero, up, down), ro (to "
                                     "odd), sr (stochastic), or sx (with the next three options)",
                                     {{"packed", OptionKind::Switch, "",
                                       "the result is codes, unsigned and right-aligned; an MX "
                                       "format also has the output scales"}}),
          .inputs = {"x"},
          .types = {Type::Float, Type::Half},
          .build = buildQuantise,
          .golden = goldenQuantise,
          .checks = quantiseChecks(),
          .result = quantiseResult,
          .draws = quantiseDraws,
          .narrowing = quantiseNarrowing,
          .warning = quantiseWarning,
          .report = quantiseReport,
          .suits = [](const OptionValues& options) { return !isMx(options); }};
}

Tensor buildUnpack(const BuildCall& call) {
  const FloatFormat format = formatOf(call.options);
  GfloatCast cast(
      {.format = format, .storage = codeType(format), .native = call.options.type("to")},
      {.saturate = true});
  cast.createCastOpParamsTensor(call.graph, call.program);
  return cast.castGfloatToNative(call.graph, call.inputs[0], call.program);
}

golden::Array goldenUnpack(const GoldenCall& call) {
  return golden::unpack(call.chip, toGolden(formatOf(call.options)), call.inputs[0],
                        toGolden(call.options.type("to")));
}

TensorType unpackResult(const OptionValues& options, std::span<const TensorType> operands) {
  return {options.type("to"), operands[0].shape};
}

unsigned codeBits(const OptionValues& options) {
  const FloatFormat format = formatOf(options);
  codeType(format);  // For its refusal.
  return format.width();
}

Operation unpackOperation() {
  return {.name = "unpack",
          .summary = "turns a float format's codes into numbers",
          .options = {kFormatOption, {"to", OptionKind::Type, "float32", "float32 or float16"}},
          .inputs = {"x"},
          .types = {Type::UInt8, Type::UInt16},
          .build = buildUnpack,
          .golden = goldenUnpack,
          .checks = unpackChecks(),
          .result = unpackResult,
          .codeBits = codeBits,
          .suits = [](const OptionValues& options) { return !isMx(options); }};
}

// The forms of both for MX formats.

MxOptions mxOptionsOf(const BuildCall& call) {
  return {mxFormatOf(call.options), roundingOf(call.options), randomBitsOf(call)};
}

/// The golden model lists the formats in the same order.
golden::MxFormat goldenMxFormat(const GoldenCall& call) {
  return static_cast<golden::MxFormat>(mxFormatOf(call.options));
}

golden::MxCodes goldenMxCodes(const GoldenCall& call) {
  const GfloatCast cast = elementCastOf(mxFormatOf(call.options), roundingOf(call.options));
  return golden::packMx(call.chip, firstElements(call.layout, call.inputs[0].size()),
                        call.inputs[0], goldenMxFormat(call), toGolden(cast.rounding()),
                        randomBitsOf(call));
}

Tensor addMxOperand(Graph& graph, const OptionValues& /*options*/,
                    std::span<const TensorType> operands, std::size_t index) {
  return addMxInput(graph, operands[index].type, operands[index].shape, "x");
}

Operation mxValuesOperation() {
  Operation operation = quantiseOperation();
  operation.suits = [](const OptionValues& options) {
    return isMx(options) && !options.isOn("packed");
  };
  operation.build = [](const BuildCall& call) {
    return quantiseMx(call.graph, call.inputs[0], mxOptionsOf(call), call.program);
  };
  operation.golden = [](const GoldenCall& call) {
    return golden::unpackMx(call.chip, goldenMxFormat(call), goldenMxCodes(call));
  };
  operation.result = [](const OptionValues&, std::span<const TensorType> operands) {
    return TensorType{Type::Float, operands[0].shape};
  };
  operation.report = [](const ReportCall& call) -> std::optional<RoundingReport> {
    return reportMx(mxFormatOf(call.options), roundingOf(call.options), call.input, call.output);
  };
  operation.addInput = addMxOperand;
  return operation;
}

Operation mxCodesOperation() {
  Operation operation = mxValuesOperation();
  operation.suits = [](const OptionValues& options) {
    return isMx(options) && options.isOn("packed");
  };
  operation.build = [](const BuildCall& call) {
    const MxCodes codes = packMx(call.graph, call.inputs[0], mxOptionsOf(call), call.program);
    return concat(codes.elements.flatten(), codes.scales.flatten());
  };
  operation.golden = [](const GoldenCall& call) {
    const golden::MxCodes codes = goldenMxCodes(call);
    return joined(codes.elements, codes.scales);
  };
  operation.result = [](const OptionValues&, std::span<const TensorType> operands) {
    return TensorType{Type::UInt8, operands[0].shape};
  };
  operation.sideOutput = {"scales", [](const OptionValues&, std::span<const TensorType> operands) {
                            return mxScalesShape(operands[0].shape);
                          }};
  operation.sideOutput->isEssential = true;
  return operation;
}

Operation mxUnpackOperation() {
  Operation operation = unpackOperation();
  operation.suits = isMx;
  operation.inputs.emplace_back("scales");
  operation.lastInputType = Type::UInt8;
  operation.build = [](const BuildCall& call) {
    if (call.options.type("to") != Type::Float) {
      throw Error(fmt::format("only float32 holds an MX format's values; leave out {}",
                              call.options.spelt("to")));
    }
    return unpackMx(call.graph, {call.inputs[0], call.inputs[1]}, mxFormatOf(call.options),
                    call.program);
  };
  operation.golden = [](const GoldenCall& call) {
    return golden::unpackMx(call.chip, goldenMxFormat(call), {call.inputs[0], call.inputs[1]});
  };
  operation.codeBits = [](const OptionValues& options) {
    const MxFormat format = mxFormatOf(options);
    return format == MxFormat::Int8 ? 8 : elementFormatOf(format).width();
  };
  operation.addInput = [](Graph& graph, const OptionValues& options,
                          std::span<const TensorType> operands, std::size_t index) {
    // A scale for each row of one element is laid out like a scale for each block.
    const auto& [type, shape] = operands[index];
    return index == 0 ? addMxOperand(graph, options, operands, index)
                      : addMxInput(graph, type, {countElements(shape), 1}, "scales");
  };
  return operation;
}

}  // namespace

std::vector<Operation> quantiseOperations() {
  Operation quantise = quantiseOperation();
  quantise.forms = {withRandomBits(quantise), mxValuesOperation(),
                    withRandomBits(mxValuesOperation()), mxCodesOperation(),
                    withRandomBits(mxCodesOperation())};
  Operation unpack = unpackOperation();
  unpack.forms = {mxUnpackOperation()};
  return {quantise, unpack};
}

}  // namespace tilesim
