#include "codelet_check.hpp"

#include <algorithm>

#include <fmt/core.h>
#include <pybind11/stl.h>

#include "cli/assembly_flags.hpp"
#include "cli/machine_flags.hpp"
#include "run/exec_job.hpp"
#include "support/names.hpp"

namespace tilesim::python {
namespace {

constexpr std::size_t kMaxShortSpan = 4095;

/// Turns the state that `exec` takes into the fields and values of a test.
class TestDeclarer {
 public:
  TestDeclarer(const CodeletCheckPlan& plan, CodeletTest& test) : plan_(plan), test_(test) {}

  void operator()(const BufferField& field) const {
    const std::string& name = field.part.buffer;
    const CheckedBuffer& buffer = find(field.part);
    const Type type = parseTypeName(buffer.type);
    const Access writing = buffer.isInput ? Access::InOut : Access::Output;
    const bool isList = field.layout == Layout::SpanList;
    // Placed as `exec` would place it.
    test_.codelet.fields.push_back(
        {name, TensorField{buffer.isOutput ? writing : Access::Input, type, field.layout,
                           isList ? sizeOf(type) : kQuadBytes, true}});
    if (buffer.value) {
      const auto bytes = std::as_bytes(std::span(*buffer.value));
      test_.values.emplace(name, std::vector(bytes.begin(), bytes.end()));
    } else if (field.layout == Layout::ShortSpan) {
      limitTo(kMaxShortSpan);
    }
  }

  void operator()(const CountField& count) const {
    if (find(count.part).value) return (*this)(NumberField{count.type, 1});
    if (!test_.countField.empty()) throw Error("a check takes one count; use spans for more");
    test_.countField = addScalar(count.type);
    if (count.type == Type::UInt16) limitTo(UINT16_MAX);
  }

  void operator()(const NumberField& number) const {
    test_.values.emplace(addScalar(number.type), number.value);
  }

 private:
  const CheckedBuffer& find(const BufferPart& part) const {
    const auto found = plan_.buffers.find(part.buffer);
    if (found == plan_.buffers.end()) {
      throw unknownName("buffer", part.buffer,
                        namesOf(plan_.buffers, [](const auto& item) { return item.first; }));
    }
    if (part.begin != 0 || part.end) {
      throw Error(fmt::format("a check chooses the length, so '{}' takes no slice", part.buffer));
    }
    return found->second;
  }

  std::string addScalar(Type type) const {
    std::vector<Field>& fields = test_.codelet.fields;
    return fields.emplace_back(field::scalar(fmt::format("field{}", fields.size() + 1), type)).name;
  }

  void limitTo(std::size_t elements) const {
    test_.maxElements = std::min(test_.maxElements, elements);
  }

  const CodeletCheckPlan& plan_;
  CodeletTest& test_;
};

py::dict copiesOf(const GoldenTensors& tensors, const Codelet& codelet) {
  py::dict arrays;
  for (const auto& [name, tensor] : tensors) {
    HostArray array(codelet.typeOf(name), tensor.shape());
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
    store(plan.golden(copiesOf(tensors, test.codelet), lent, parts), tensors);
    chip = lent.cast<const golden::Chip&>();
  };
  if (plan.adjust.is_none()) return;
  test.adjustInputs = [&](GoldenTensors& tensors) {
    const py::gil_scoped_acquire gil;
    store(plan.adjust(copiesOf(tensors, test.codelet)), tensors);
  };
}

}  // namespace

Syntax codeletCheckSyntax() {
  const FlagGroup own = {"",
                         {{"--entry", "SYMBOL"},
                          {"--kind", "KIND"},
                          {"--stack", "BYTES"},
                          {"--state", "FIELDS"},
                          {"--seed", "N"},
                          {"--case", "N"}}};
  return {.groups = {own, preprocessorFlags(), targetFlags(), simulationFlags()}};
}

Verdict checkCodelet(const Arguments& arguments, const CodeletCheckPlan& plan) {
  CodeletTest test{.maxElements = plan.maxElements, .stochasticRounding = plan.stochasticRounding};
  attachFunctions(plan, test);

  const py::gil_scoped_release release;
  VerifyOptions options{.target = readTarget(arguments), .seed = arguments.number("--seed", 0)};
  options.simulation = readSimulationOptions(arguments, options.target);
  if (arguments.has("--case")) options.onlyCase = arguments.number("--case", 1, 1);

  Codelet& codelet = test.codelet;
  arguments.forEach("--entry", [&](auto& text) { codelet.entry = text; });
  arguments.forEach("--kind", [&](auto& text) { codelet.kind = parseVertexKind(text); });
  codelet.stackBytes = readStackBytes(arguments);
  arguments.forEach("--state", [&](auto& text) {
    for (const StateField& field : parseState(text)) std::visit(TestDeclarer(plan, test), field);
  });
  for (const auto& [name, buffer] : plan.buffers) {
    if (std::ranges::count(codelet.fields, name, &Field::name) != 1) {
      throw Error(fmt::format("the state must lead to the buffer '{}' just once", name));
    }
  }
  codelet = loadCodelet(codelet, readAssemblyFiles(arguments), options.target);
  return verifyCodelet(test, options);
}

}  // namespace tilesim::python
