#pragma once

#include <cstddef>
#include <iosfwd>
#include <string>
#include <string_view>
#include <vector>

#include "support/host_array.hpp"
#include "support/input_file.hpp"

namespace tilesim {

inline constexpr std::string_view kNpyMagic = "\x93NUMPY";

/// The Python dictionary at the start of a .npy file
/// (https://numpy.org/doc/stable/reference/generated/numpy.lib.format.html).
struct NpyHeader {
  std::string descr;  // Byte order, kind and size: "<f4".
  bool fortranOrder = false;
  std::vector<std::size_t> shape;
};

/// Throws an `Error` that does not name the file.
NpyHeader parseNpyHeader(std::string_view dictionary);

/// Everything that comes before the data, as NumPy writes version 1.0.
std::string formatNpyPreamble(const NpyHeader& header);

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

/// Reads versions 1 to 3, in either byte order and either element order. Given a `layout`, the
/// file has no header of its own, but only elements.
NpyContents readNpy(InputFile file, const NpyOptions& options = {},
                    const std::optional<NpyHeader>& layout = {});

void writeNpy(std::ostream& out, const HostArray& array);

}  // namespace tilesim
