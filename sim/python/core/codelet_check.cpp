// verify_codelet: the harness, with a golden function in Python.

#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "bindings.hpp"
#include "run/harness.hpp"
#include "support/text.hpp"

namespace tilesim::python {
namespace {

/// A buffer that a codelet's state names.
struct CheckedBuffer {
  std::string type;
  bool isInput = false;
  bool isOutput = false;
  /// Makes an input a single element, with these bytes.
  std::optional<std::string> value;
};

/// What a `CodeletTest` needs beside the request.
struct CodeletCheckPlan {
  std::map<std::string, CheckedBuffer> buffers;
  /// Each gets arrays by name, and returns the bytes of those that change. `golden` also gets a
  /// chip, on which to draw, and the layout. `adjust` may be None.
  py::object golden;
  py::object adjust;
  std::size_t maxElements = 0;
  bool stochasticRounding = false;
  bool traps = true;
  bool nanPadding = false;
  /// Each takes a number and gives one.
  std::map<std::string, py::object> lengths;
};

/// The most elements that the field can count, if that is few.
std::size_t capacityOf(const StateField& field, const CodeletBuffer& buffer) {
  constexpr std::size_t kMaxShortSpan = 4095;
  constexpr std::size_t kMaxRowOfBytes = 2047;  // It grows with the alignment.
  const auto* pointer = std::get_if<BufferField>(&field);
  if (pointer != nullptr && pointer->layout == Layout::ShortSpan) return kMaxShortSpan;
  const auto* count = std::get_if<CountField>(&field);
  if (count != nullptr && count->type == Type::UInt16) return UINT16_MAX;
  const auto* delta = std::get_if<DeltaField>(&field);
  if (delta == nullptr) return SIZE_MAX;
  return kMaxRowOfBytes * std::max(delta->alignment, sizeOf(buffer.declared.type));
}

std::vector<CodeletBuffer> declareBuffers(const CodeletCheckPlan& plan, CodeletTest& test) {
  std::vector<CodeletBuffer> buffers;
  for (const auto& [name, buffer] : plan.buffers) {
    const Type type = parseTypeName(buffer.type);
    buffers.push_back({.name = name,
                       .declared = {type, {}},
                       .isResult = buffer.isOutput && !buffer.isInput,
                       .isReadOnly = !buffer.isOutput,
                       .halvingGrain = 1});
    if (!buffer.value) continue;
    const auto bytes = std::as_bytes(std::span(*buffer.value));
    test.values.emplace(name, std::vector(bytes.begin(), bytes.end()));
  }
  return buffers;
}

/// Keeps the cases to those that the state can describe, and puts the buffers in its order.
void fitToState(const VertexState& state, std::vector<CodeletBuffer>& buffers, CodeletTest& test) {
  std::vector<CodeletBuffer> reached;
  for (const StateField& field : state.allFields()) {
    const BufferPart* const part = partOf(field);
    if (part == nullptr || state.findStruct(part->buffer) != nullptr) continue;
    if (part->begin != 0 || part->end) {
      throw Error(fmt::format("a check chooses the length, so '{}' takes no slice", part->buffer));
    }
    const CodeletBuffer& buffer = buffers[findBuffer(buffers, part->buffer)];
    if (!test.values.contains(buffer.name))
      test.maxElements = std::min(test.maxElements, capacityOf(field, buffer));
    if (std::holds_alternative<CountField>(field)) continue;
    if (std::ranges::count(reached, buffer.name, &CodeletBuffer::name) == 0)
      reached.push_back(buffer);
    // Poplar aligns the rows that a kernel finds through a table, as the kernel asks.
    if (part->eachRow) {
      reached[findBuffer(reached, buffer.name)].halvingGrain =
          kQuadBytes / sizeOf(buffer.declared.type);
    }
  }
  for (const CodeletBuffer& buffer : buffers) {
    if (std::ranges::count(reached, buffer.name, &CodeletBuffer::name) == 0)
      throw Error(fmt::format("the state must lead to the buffer '{}'", buffer.name));
  }
  buffers = std::move(reached);
}

py::dict copiesOf(const GoldenTensors& tensors, const CodeletCheckPlan& plan) {
  py::dict arrays;
  for (const auto& [name, tensor] : tensors) {
    HostArray array(parseTypeName(plan.buffers.at(name).type), tensor.shape());
    std::ranges::copy(tensor.bytes(), array.bytes().begin());
    arrays[toText(name)] = toNumpy(std::move(array));
  }
  return arrays;
}

void store(const py::dict& changed, GoldenTensors& tensors) {
  for (const auto& [name, contents] : changed) {
    const auto bytes = contents.cast<std::string_view>();
    const std::span<std::byte> place = tensors.at(name.cast<std::string>()).bytes();
    std::copy_n(std::as_bytes(std::span(bytes)).begin(), std::min(bytes.size(), place.size()),
                place.begin());
  }
}

void attachFunctions(const CodeletCheckPlan& plan, CodeletTest& test) {
  test.golden = [&](golden::Chip& chip, const golden::Layout& layout, GoldenTensors& tensors) {
    const py::gil_scoped_acquire gil;
    py::list parts;  // A linear mapping gives each tile one interval.
    for (const std::vector<golden::Interval>& onTile : layout) {
      if (!onTile.empty()) parts.append(py::make_tuple(onTile.front().begin, onTile.back().end));
    }
    // The function may keep what it is given, so it gets a copy.
    const py::object lent = py::cast(chip, py::return_value_policy::copy);
    store(plan.golden(copiesOf(tensors, plan), lent, parts), tensors);
    chip = lent.cast<const golden::Chip&>();
  };
  for (const auto& named : plan.lengths) {
    test.lengths[named.first] = [&length = named.second](std::size_t elements) {
      const py::gil_scoped_acquire gil;
      return length(elements).cast<std::size_t>();
    };
  }
  if (plan.adjust.is_none()) return;
  test.adjustInputs = [&](GoldenTensors& tensors) {
    const py::gil_scoped_acquire gil;
    store(plan.adjust(copiesOf(tensors, plan)), tensors);
  };
}

py::array drawMany(golden::Chip& chip, unsigned tile, unsigned worker, std::size_t count) {
  if (tile >= chip.parameters().tiles || worker >= chip.parameters().workers) {
    throw py::index_error("this case has no such tile or worker");
  }
  HostArray words(Type::UInt64, {count, 2});
  for (std::size_t i = 0; i < count; ++i) {
    const golden::Draw draw = chip.generator(tile, worker).draw();
    words.setBits(2 * i, draw.first);
    words.setBits(2 * i + 1, draw.second);
  }
  return toNumpy(std::move(words));
}

/// The number of cases, any failure, and its case. It holds the GIL only while it calls the plan's
/// functions.
py::tuple checkCodelet(Call& call, const CodeletCheckPlan& plan) {
  const auto& subject = std::get<CodeletRequest>(call.request.subject);
  const RunSettings& settings = call.request.settings;
  const Tolerance tolerance = settings.tolerance.value_or(Tolerance());
  CodeletTest test{.codelet = subject.declaration,
                   .maxElements = plan.maxElements,
                   .stochasticRounding = plan.stochasticRounding,
                   .traps = plan.traps,
                   .nanPadding = plan.nanPadding,
                   .rtol = tolerance.relative,
                   .atol = tolerance.absolute,
                   .ignore = namesOf(settings.ignored, &IgnoredFinding::text)};
  attachFunctions(plan, test);
  std::vector<CodeletBuffer> buffers = declareBuffers(plan, test);
  const VertexState state =
      inContext("state", [&] { return resolveState(subject.state, buffers); });
  fitToState(state, buffers, test);
  test.codelet.fields = declareFields(state, buffers);

  std::optional<py::gil_scoped_release> release(std::in_place);
  const VerifyOptions options = call.request.forVerification();
  AssemblyFiles files = subject.files;
  files.onWarning = [&](std::string_view line) { call.notes.emplace_back(line); };
  test.codelet = loadCodelet(test.codelet, files, options.target);
  const Verdict verdict = verifyCodelet(test, state, buffers, options);
  release.reset();
  return py::make_tuple(verdict.cases, toText(verdict.failure.value_or("")), verdict.failedCase);
}

}  // namespace

void bindCodeletChecks(py::module_& module, py::class_<Call> call) {
  py::class_<golden::Parameters>(module, "Parameters")
      .def_readonly("workers", &golden::Parameters::workers)
      .def_readonly("stochastic_rounding", &golden::Parameters::stochasticRounding)
      .def_readonly("nan_on_overflow", &golden::Parameters::nanOnOverflow);
  py::class_<golden::Chip>(module, "Chip")
      .def_property_readonly("parameters", &golden::Chip::parameters)
      .def("draw", drawMany);
  py::class_<CheckedBuffer>(module, "Buffer")
      .def(py::init<std::string, bool, bool, std::optional<std::string>>());
  py::class_<CodeletCheckPlan>(module, "CheckPlan")
      .def(py::init<std::map<std::string, CheckedBuffer>, py::object, py::object, std::size_t, bool,
                    bool, bool, std::map<std::string, py::object>>());
  call.def("verify", checkCodelet);
}

}  // namespace tilesim::python
