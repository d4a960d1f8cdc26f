#include <algorithm>

#include <fmt/core.h>

#include "ops/families.hpp"
#include "ops/formats/options.hpp"
#include "ops/rounding_errors.hpp"
#include "tilesim/codelets/variants.hpp"
#include "tilesim/golden/elementwise.hpp"
#include "tilesim/sim/cast.hpp"

namespace tilesim {
namespace {

/// Files have no quarter type, so its codes arrive as uint8, with this option.
constexpr const char* kFromMetadata = "from-metadata";

Tensor sourceOf(const BuildCall& call) {
  const Tensor& x = call.inputs[0];
  if (!call.options.has(kFromMetadata)) return x;
  if (x.elementType() != Type::UInt8) {
    throw Error(fmt::format("{} needs quarter codes as uint8, not {}",
                            call.options.spelt(kFromMetadata), nameOf(x.elementType())));
  }
  return x.asQuarter(addMetadata(call, kFromMetadata));
}

Tensor buildCast(const BuildCall& call) {
  const Type to = call.options.type("to");
  const Tensor source = sourceOf(call);
  if (to != Type::Quarter) return cast(call.graph, source, to, call.program);
  return cast(call.graph, source, to, addMetadata(call, kMetadataOption.name), call.program);
}

golden::Array goldenCast(const GoldenCall& call) {
  const auto castOf = [&](const golden::Array& source) {
    return golden::cast(call.chip, call.layout, source, toGolden(call.options.type("to")),
                        metadataByte(call.options, kMetadataOption.name));
  };
  if (!call.options.has(kFromMetadata)) return castOf(call.inputs[0]);
  golden::Array codes(golden::Type::Quarter, call.shape, metadataByte(call.options, kFromMetadata));
  std::ranges::copy(call.inputs[0].bytes(), codes.bytes().begin());
  return castOf(codes);
}

TensorType castResult(const OptionValues& options, std::span<const TensorType> operands) {
  return {options.type("to"), operands[0].shape};
}

bool castDraws(const OptionValues& options, Type from, bool stochasticRounding) {
  return from != Type::Half && !options.has(kFromMetadata) &&
         drawsToRoundHalves(options, options.type("to"), stochasticRounding);
}

/// The chip casts 64-bit integers only to each other.
NpyOptions narrowingFor(const OptionValues& options) {
  const Type to = options.type("to");
  return {to == Type::Float ? Narrowing::Nearest : Narrowing::ToOdd, sizeOf(to) < 8};
}

std::optional<RoundingReport> castReport(const ReportCall& call) {
  const OptionValues& options = call.options;
  CastSide from{call.input};
  CastSide to{call.output};
  if (options.has(kFromMetadata)) from.metadata = metadataByte(options, kFromMetadata);
  if (to.array.type() == Type::Quarter) to.metadata = metadataByte(options, kMetadataOption.name);
  return reportCast(from, to, call.stochastic);
}

CodeletCheck checkOf(std::string_view codelet, Type from, Type to) {
  const bool fromQuarter = from == Type::Quarter;
  CodeletCheck check{std::string(codelet), fromQuarter ? Type::UInt8 : from, {}};
  for (std::size_t i = 0; i < kSomeMetadata.size(); ++i) {
    Settings& settings = check.settings.emplace_back(Settings{{"to", to}});
    if (to == Type::Quarter) settings.emplace(kMetadataOption.name, kSomeMetadata[i]);
    if (fromQuarter) settings.emplace(kFromMetadata, kSomeMetadata[(i + 1) % kSomeMetadata.size()]);
  }
  return check;
}

}  // namespace

std::vector<Operation> castOperations() {
  Operation operation = {
      .name = "cast",
      .summary = "converts each element to another type",
      .options = {{"to", OptionKind::Type, "", "the type of the result (required)"},
                  kMetadataOption,
                  {kFromMetadata, OptionKind::Scalar, "",
                   "reads a uint8 input as quarter codes with this metadata"}},
      .inputs = {"x"},
      .types = {allTypes().begin(), allTypes().end()},
      .build = buildCast,
      .golden = goldenCast,
      .checks = {checkOf(kShortCastCodelet, Type::Float, Type::Half),
                 checkOf(kSetFloatModeCodelet, Type::Float, Type::Half)},
      .result = castResult,
      .draws = castDraws,
      .narrowing = narrowingFor,
      .report = castReport};
  std::erase(operation.types, Type::Quarter);
  for (const Type from : allTypes()) {
    for (const Type to : allTypes()) {
      const Codelet* const codelet = canCast(from, to) ? castCodelet(from, to) : nullptr;
      // The other pairs that a codelet serves would only repeat its own.
      if (codelet != nullptr && codelet->typeOf("source") == from &&
          codelet->typeOf("result") == to) {
        operation.checks.push_back(checkOf(codelet->name, from, to));
      }
    }
  }
  operation.forms = {withRandomBitsForHalves(operation, Type::Float)};
  return {operation};
}

}  // namespace tilesim
