#include <algorithm>

#include "ops/families.hpp"
#include "ops/formats/options.hpp"
#include "tilesim/codelets/variants.hpp"
#include "tilesim/golden/elementwise.hpp"
#include "tilesim/sim/fill.hpp"

namespace tilesim {
namespace {

Scalar valueOf(const OptionValues& options, Type type) {
  return isReal(type) ? Scalar(options.real("value")) : options.scalar("value");
}

/// A probe fills its input, and the operation a new tensor. A quarter one takes its metadata from
/// the options.
Tensor tensorOf(const BuildCall& call) {
  Tensor tensor = call.inputs.empty() ? call.graph.clone(call.reference, "fill") : call.reference;
  if (tensor.elementType() != Type::Quarter) return tensor;
  return tensor.asQuarter(addMetadata(call, kMetadataOption.name));
}

Tensor buildFill(const BuildCall& call) {
  Tensor tensor = tensorOf(call);
  fill(call.graph, tensor, call.program, valueOf(call.options, tensor.elementType()));
  return tensor;
}

long double exactValue(const OptionValues& options, golden::Type type) {
  const Scalar value = options.scalar("value");
  if (type == golden::Type::Int64) return static_cast<std::int64_t>(value.bitsAs(Type::Int64));
  if (type == golden::Type::UInt64) return value.bitsAs(Type::UInt64);
  return options.real("value");
}

golden::Array goldenFill(const GoldenCall& call) {
  return golden::fill(call.chip, call.type, call.shape, exactValue(call.options, call.type),
                      metadataByte(call.options, kMetadataOption.name));
}

/// The bytes of each value differ, so that a misplaced one shows.
std::vector<Settings> settingsFor(Type type) {
  if (type == Type::UInt8) return {{{"value", "0xA5"}}};
  if (type == Type::UInt16) return {{{"value", "0xA5C3"}}};
  if (type == Type::UInt32) return {{{"value", "0xA5C3E187"}}};
  if (type == Type::UInt64) return {{{"value", "0xA5C3E1870F1E2D3B"}}};
  std::vector<Settings> all;
  for (const char* value : {"8.50390625", "-0.0017", "131072", "-3e-12", "inf"}) {
    for (const char* metadata : kSomeMetadata)
      all.push_back({{"value", value}, {"metadata", metadata}});
  }
  return all;
}

Operation fillWith(Layout layout) {
  Operation operation = {
      .name = "fill",
      .summary = "sets every element to one value",
      .options = {{"value", OptionKind::Scalar, "0", "the value", true}, kMetadataOption},
      .types = {allTypes().begin(), allTypes().end()},
      .build = buildFill,
      .golden = goldenFill};
  for (const Type type : allTypes()) {
    const Codelet& codelet = fillCodelet(type, layout);
    if (codelet.typeOf("out") == type)
      operation.checks.push_back({codelet.name, type, settingsFor(type)});
  }
  return operation;
}

// The probe fills the first `kRun` elements of every `kPitch`, which meets every alignment.
constexpr std::size_t kRun = 13;
constexpr std::size_t kPitch = 15;

}  // namespace

std::vector<Operation> fillOperations() { return {fillWith(Layout::Span)}; }

Operation fillRunsProbe() {
  Operation probe = fillWith(Layout::SpanList);
  probe.name = "fill in runs";
  probe.inputs = {"x"};
  probe.build = [](const BuildCall& call) {
    Tensor tensor = tensorOf(call);
    std::vector<Interval> runs;
    for (std::size_t first = 0; first < tensor.numElements(); first += kPitch) {
      runs.push_back({first, std::min(first + kRun, tensor.numElements())});
    }
    fill(call.graph, tensor.select(runs), call.program,
         valueOf(call.options, tensor.elementType()));
    return tensor;
  };
  probe.golden = [](const GoldenCall& call) {
    golden::Array result = goldenFill(call);
    for (std::size_t i = 0; i < result.size(); ++i) {
      if (i % kPitch >= kRun) result.setBits(i, call.inputs[0].bits(i));
    }
    return result;
  };
  return probe;
}

}  // namespace tilesim
