#pragma once

#include <string>
#include <string_view>

#include <pybind11/numpy.h>

#include "support/host_array.hpp"

namespace tilesim::python {

namespace py = pybind11;

/// NumPy takes over the memory.
py::array toNumpy(HostArray array);

/// File names need not be UTF-8, so this decodes as `os.fsdecode` does.
py::str toText(std::string_view bytes);

}  // namespace tilesim::python
