// tilesim._core. Only the package around it uses it: see _core.pyi.

#include "bindings.hpp"
#include "run/job.hpp"
#include "run/sweep.hpp"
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

py::dict describeFault(const CodeletFault& fault) {
  py::dict registers;
  for (const auto& [name, value] : fault.remains().registers) registers[toText(name)] = value;
  py::dict outputs;
  for (const auto& [name, array] : fault.remains().buffers) {
    HostArray copy(array.type(), array.shape());
    std::ranges::copy(array.bytes(), copy.bytes().begin());
    outputs[toText(name)] = toNumpy(std::move(copy));
  }
  return py::dict(**describeFault(fault.report()), "registers"_a = registers,
                  "outputs"_a = outputs);
}

void translate(std::exception_ptr thrown) {
  try {
    std::rethrow_exception(std::move(thrown));
  } catch (const CodeletFault& fault) {
    raiseAs("TileFault", fault, describeFault(fault));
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
  py::class_<Option>(module, "Option")
      .def_readonly("name", &Option::name)
      .def_readonly("default", &Option::defaultValue);
  py::class_<Operation>(module, "Operation")
      .def_readonly("name", &Operation::name)
      .def_readonly("alias", &Operation::alias)
      .def_readonly("summary", &Operation::summary)
      .def_readonly("options", &Operation::options)
      .def_readonly("inputs", &Operation::inputs)
      .def_property_readonly("all_inputs", &inputNames)
      .def_property_readonly("types", &describeTypes)
      .def_property_readonly("rounds", [](const Operation& self) { return self.report != nullptr; })
      .def_property_readonly("takes_codes",
                             [](const Operation& self) { return self.codeBits != nullptr; });
  module.def("operations", [] { return std::vector(operations().begin(), operations().end()); });
  module.def("formats", [] { return namesOf(namedFormats(), &NamedFormat::name); });
}

}  // namespace

py::array toNumpy(HostArray array) {
  const Type type = array.type();
  const std::string_view dtype = type == Type::Char      ? "int8"
                                 : type == Type::Quarter ? "uint8"
                                                         : nameOf(type);
  auto owned = std::make_unique<HostArray>(std::move(array));
  const py::capsule owner(owned.get(), [](void* held) { delete static_cast<HostArray*>(held); });
  const HostArray& held = *owned.release();
  return {py::dtype(std::string(dtype)), held.shape(), held.bytes().data(), owner};
}

py::str toText(std::string_view bytes) {
  return py::bytes(bytes).attr("decode")("utf-8", "surrogateescape");
}

PYBIND11_MODULE(_core, module) {
  module.attr("version") = TILESIM_VERSION;
  module.attr("max_sweep_points") = Sweep::kMaxPoints;
  py::register_local_exception_translator(translate);
  bindRegistry(module);
  bindCodeletChecks(module, bindCalls(module));
}

}  // namespace tilesim::python
