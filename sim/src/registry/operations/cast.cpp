#include "tilesim/sim/cast.hpp"

#include "registry/job.hpp"
#include "registry/operations/families.hpp"
#include "registry/operations/rounding_reports.hpp"
#include "tilesim/codelets/variants.hpp"
#include "tilesim/golden/elementwise.hpp"

namespace tilesim {
namespace {

Tensor buildCast(const BuildCall& call) {
  return cast(call.graph, call.inputs[0], call.options.type("to"), call.program);
}

golden::Array goldenCast(const GoldenCall& call) {
  return golden::cast(call.chip, call.layout, call.inputs[0], toGolden(call.options.type("to")));
}

/// The chip casts 64-bit integers only to each other.
NpyOptions narrowingFor(const OptionValues& options) {
  const Type to = options.type("to");
  return {to == Type::Float ? Narrowing::Nearest : Narrowing::ToOdd, sizeOf(to) < 8};
}

std::optional<RoundingReport> castReport(const Job& job, const HostArray& output) {
  return reportCast({job.inputs[0]}, {output}, job.stochasticRounding);
}

CodeletCheck checkOf(std::string_view codelet, Type from, Type to) {
  return {std::string(codelet), from, {{{"to", std::string(nameOf(to))}}}};
}

}  // namespace

std::vector<Operation> castOperations() {
  Operation operation = {
      .name = "cast",
      .summary = "converts each element to another type",
      .options = {{"to", OptionKind::Type, "", "the type of the result (required)"}},
      .inputs = {"x"},
      .types = {allTypes().begin(), allTypes().end()},
      .build = buildCast,
      .golden = goldenCast,
      .checks = {checkOf(kShortCastCodelet, Type::Float, Type::Half),
                 checkOf(kSetFloatModeCodelet, Type::Float, Type::Half)},
      .narrowing = narrowingFor,
      .report = castReport};
  std::erase(operation.types, Type::Quarter);  // It would need metadata.
  for (const Type from : operation.types) {
    for (const Type to : operation.types) {
      const Codelet* const codelet = canCast(from, to) ? castCodelet(from, to) : nullptr;
      if (codelet != nullptr) operation.checks.push_back(checkOf(codelet->name, from, to));
    }
  }
  return {operation};
}

}  // namespace tilesim
