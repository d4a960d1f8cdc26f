#pragma once

#include <atomic>
#include <string>
#include <string_view>
#include <vector>

#include <pybind11/numpy.h>
#include <pybind11/stl.h>

#include "run/device.hpp"

namespace tilesim::python {

namespace py = pybind11;

/// A request that Python fills in. It runs once, without the GIL.
struct Call {
  explicit Call(decltype(Request::subject) subject);
  Call(std::shared_ptr<Device> chip, const Operation& operation, bool ownSeed);

  /// The bytes stay where they are, and this keeps them alive.
  std::string_view hold(py::bytes bytes) { return held.emplace_back(std::move(bytes)); }

  Request request;
  std::shared_ptr<Device> device;  // If it is on one.
  std::vector<py::bytes> held;
  std::atomic<bool> stop = false;
  /// Also after an exception.
  std::vector<std::string> notes;
};

/// NumPy takes over the memory.
py::array toNumpy(HostArray array);

/// File names need not be UTF-8, so this decodes as `os.fsdecode` does.
py::str toText(std::string_view bytes);

/// Each adds its part of the module.
py::class_<Call> bindCalls(py::module_& module);
void bindCodeletChecks(py::module_& module, py::class_<Call> call);

}  // namespace tilesim::python
