// tilesim._core. Only the package around it uses it: see _core.pyi.

#include <pybind11/stl.h>

#include "call.hpp"
#include "codelet_check.hpp"
#include "run/grid.hpp"
#include "tilesim/isa/assembler.hpp"
#include "tilesim/model/tile_fault.hpp"
#include "tilesim/sim/float_format.hpp"

namespace tilesim::python {
namespace {

using namespace py::literals;

void raiseAs(const char* className, const Error& error, const py::dict& attributes = {}) {
  const py::object type = py::module_::import("tilesim._errors").attr(className);
  const py::object exception = type(toText(error.what()));
  exception.attr("__dict__").attr("update")(attributes);
  py::set_error(type, exception);
}

py::dict describeFault(const FaultReport& report) {
  std::optional<unsigned> worker;
  if (report.context != ContextId::Supervisor) worker = indexOf(report.context);
  return py::dict("tile"_a = indexOf(report.tile), "worker"_a = worker, "cycle"_a = report.cycle,
                  "source"_a = toText(report.source));
}

void translate(std::exception_ptr thrown) {
  try {
    std::rethrow_exception(std::move(thrown));
  } catch (const TileFault& fault) {
    raiseAs("TileFault", fault, describeFault(fault.report()));
  } catch (const AssemblyError& error) {
    raiseAs("AssemblyError", error);
  } catch (const Interrupted&) {
    // The main thread has its own exception by now. Any other is stopped only as Python exits.
    py::set_error(PyExc_SystemExit, "");
  } catch (const Error& error) {
    raiseAs("InputError", error);
  }
}

void bindRegistry(py::module_& module) {
  py::class_<Flag>(module, "Flag")
      .def_readonly("name", &Flag::name)
      .def_readonly("value", &Flag::value)
      .def_readonly("help", &Flag::help)
      .def_readonly("repeats", &Flag::repeats);
  py::class_<Option>(module, "Option")
      .def_readonly("name", &Option::name)
      .def_readonly("default", &Option::defaultValue);
  py::class_<Operation>(module, "Operation")
      .def_readonly("name", &Operation::name)
      .def_readonly("alias", &Operation::alias)
      .def_readonly("summary", &Operation::summary)
      .def_readonly("options", &Operation::options)
      .def_readonly("inputs", &Operation::inputs)
      .def_property_readonly("types", &describeTypes)
      .def_property_readonly("rounds", [](const Operation& self) { return self.report != nullptr; })
      .def_property_readonly("takes_codes",
                             [](const Operation& self) { return self.codeBits != nullptr; });
  module.def("operations", [] { return std::vector(operations().begin(), operations().end()); });
  module.def("formats", [] { return namesOf(namedFormats(), &NamedFormat::name); });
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

void bindChecks(py::module_& module) {
  py::class_<golden::Parameters>(module, "Parameters")
      .def_readonly("workers", &golden::Parameters::workers)
      .def_readonly("stochastic_rounding", &golden::Parameters::stochasticRounding)
      .def_readonly("nan_on_overflow", &golden::Parameters::nanOnOverflow);
  py::class_<golden::Chip>(module, "Chip")
      .def_property_readonly("parameters", &golden::Chip::parameters)
      .def("draw", drawMany);
  py::class_<CheckedBuffer>(module, "Buffer")
      .def(py::init<std::string, bool, bool, std::optional<std::string>>());
}

py::tuple verifyByCall(const Call& call, std::map<std::string, CheckedBuffer> buffers,
                       py::object golden, py::object adjust, std::size_t maxElements,
                       bool stochasticRounding) {
  const Verdict verdict = checkCodelet(
      call.arguments(),
      {std::move(buffers), std::move(golden), std::move(adjust), maxElements, stochasticRounding});
  return py::make_tuple(verdict.cases, toText(verdict.failure.value_or("")), verdict.failedCase);
}

}  // namespace

PYBIND11_MODULE(_core, module) {
  module.attr("version") = TILESIM_VERSION;
  module.attr("max_sweep_points") = SweepGrid::kMaxPoints;
  py::register_local_exception_translator(translate);
  bindRegistry(module);
  bindChecks(module);
  py::class_<Call>(module, "Call")
      .def(py::init<std::vector<std::string>, const std::map<std::string, py::bytes>&>())
      .def("flags", &Call::flags)
      .def("stop", &Call::stop)
      .def("notes", &Call::notes)
      .def("simulate", &Call::simulate)
      .def("sweep", &Call::sweep)
      .def("ports", &Call::ports)
      .def("target", &Call::target)
      .def("verify", verifyByCall);
}

}  // namespace tilesim::python
