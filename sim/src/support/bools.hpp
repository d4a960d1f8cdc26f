#pragma once

#include <algorithm>
#include <cstddef>
#include <span>

namespace tilesim {

/// NumPy and ONNX take any byte but zero for true. The codelets need it to be 1.
inline void normaliseBools(std::span<std::byte> bools) {
  for (std::byte& each : bools) each = std::min(each, std::byte{1});
}

}  // namespace tilesim
