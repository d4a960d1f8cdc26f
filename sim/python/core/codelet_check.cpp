// verify_codelet: the harness, with a golden function in Python.

#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "bindings.hpp"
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
};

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
  CodeletTest test{.codelet = subject.declaration,
                   .maxElements = plan.maxElements,
                   .stochasticRounding = plan.stochasticRounding};
  attachFunctions(plan, test);
  inContext("state", [&] {
    for (const StateField& field : subject.state) std::visit(TestDeclarer(plan, test), field);
  });
  for (const auto& [name, buffer] : plan.buffers) {
    if (std::ranges::count(test.codelet.fields, name, &Field::name) != 1) {
      throw Error(fmt::format("the state must lead to the buffer '{}' just once", name));
    }
  }

  std::optional<py::gil_scoped_release> release(std::in_place);
  const VerifyOptions options = call.request.forVerification();
  AssemblyFiles files = subject.files;
  files.onWarning = [&](std::string_view line) { call.notes.emplace_back(line); };
  test.codelet = loadCodelet(test.codelet, files, options.target);
  const Verdict verdict = verifyCodelet(test, options);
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
      .def(py::init<std::map<std::string, CheckedBuffer>, py::object, py::object, std::size_t,
                    bool>());
  call.def("verify", checkCodelet);
}

}  // namespace tilesim::python
