#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tilesim {

template <typename T>
std::string bytesOf(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

/// A .npy file, put together from the format's description and not by the code under test.
inline std::string npyWithHeader(std::string header, std::string_view data, char version = 1) {
  std::string length(version == 1 ? 2 : 4, '\0');
  while ((8 + length.size() + header.size() + 1) % 64 != 0) header += ' ';
  header += '\n';
  length[0] = static_cast<char>(header.size() % 256);
  length[1] = static_cast<char>(header.size() / 256);
  return std::string("\x93NUMPY") + version + '\0' + length + header + std::string(data);
}

inline std::string npyBytes(const std::string& descr, const std::string& shape,
                            std::string_view data, const std::string& fortranOrder = "False") {
  return npyWithHeader(
      "{'descr': '" + descr + "', 'fortran_order': " + fortranOrder + ", 'shape': " + shape + ", }",
      data);
}

}  // namespace tilesim
