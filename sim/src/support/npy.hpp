#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include "support/host_array.hpp"
#include "support/input_file.hpp"
#include "support/narrowing.hpp"

namespace tilesim {

/// NumPy uses float64 and int64 unless it is told otherwise.
struct NpyOptions {
  Narrowing float64 = Narrowing::Nearest;
  /// Reads int64 as int32, and refuses an element that does not fit.
  bool narrowInt64 = false;
  /// Leaves the elements in the file, which stays open, until they are wanted. A pipe is still read
  /// at once, and so is an array that must be narrowed or put in order.
  bool defers = false;
  /// Fills `HostArray::originals`.
  bool keepsFloat64 = false;
};

struct NpyContents {
  HostArray array;
  /// The file gives only the size of its elements, as ml_dtypes saves narrow floats. They are
  /// read as unsigned integers.
  bool holdsCodes = false;
  /// What the user should be told: how the array differs from the file.
  std::vector<std::string> notes;
};

/// Reads versions 1 to 3, in either byte order and either element order.
NpyContents readNpy(InputFile file, const NpyOptions& options = {});

void writeNpy(std::ostream& out, const HostArray& array);

}  // namespace tilesim
