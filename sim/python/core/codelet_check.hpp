#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>

#include "arrays.hpp"
#include "cli/arguments.hpp"
#include "tilesim/sim/verify.hpp"

namespace tilesim::python {

/// A buffer that a codelet's state names.
struct CheckedBuffer {
  std::string type;
  bool isInput = false;
  bool isOutput = false;
  /// Makes an input a single element, with these bytes.
  std::optional<std::string> value;
};

/// What a `CodeletTest` needs beside the flags of `codeletCheckSyntax`.
struct CodeletCheckPlan {
  std::map<std::string, CheckedBuffer> buffers;
  /// Each gets arrays by name, and returns the bytes of those that change. `golden` also gets a
  /// chip, on which to draw, and the layout. `adjust` may be None.
  py::object golden;
  py::object adjust;
  std::size_t maxElements = 0;
  bool stochasticRounding = false;
};

Syntax codeletCheckSyntax();

/// Holds the GIL only while it calls the plan's functions.
Verdict checkCodelet(const Arguments& arguments, const CodeletCheckPlan& plan);

}  // namespace tilesim::python
