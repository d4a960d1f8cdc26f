#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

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

}  // namespace tilesim
