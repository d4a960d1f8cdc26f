#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "support/shape.hpp"

namespace tilesim {

/// Row-major elements in the host's memory. They can be large, so they move and never copy.
class HostArray {
 public:
  /// Fills the bytes with the elements from `first` on, as often as it is asked.
  using Source = std::function<void(std::size_t first, std::span<std::byte>)>;
  using Sink = std::function<void(std::size_t first, std::span<const std::byte>)>;

  /// The elements are left unset. More than NumPy's 64 dimensions are refused.
  HostArray(Type type, Shape shape);
  /// The elements stay in their file, or on their tiles, until `load` or the first look at any of
  /// them. Before that, the array is for one thread at a time.
  HostArray(Type type, Shape shape, Source source);

  Type type() const { return type_; }
  const Shape& shape() const { return shape_; }
  std::size_t size() const { return size_; }

  std::span<std::byte> bytes() { return {data(), size_ * sizeOf(type_)}; }
  std::span<const std::byte> bytes() const { return {data(), size_ * sizeOf(type_)}; }

  void load() const;
  /// Passes on all the elements in order, without loading them: a piece at a time, if need be.
  void streamTo(const Sink& sink) const;

  /// The element's bit pattern, zero-extended.
  std::uint64_t bits(std::size_t index) const;
  void setBits(std::size_t index, std::uint64_t bits);

  /// A half gets a float's digits, so that its rounding shows: 0.099975586, not 0.1.
  std::string text(std::size_t index) const;

  /// The float64 values that the elements were narrowed from, if errors are measured against
  /// them. Where there are fewer, they repeat.
  std::vector<double> originals;

 private:
  struct Free {
    void operator()(std::byte* memory) const { std::free(memory); }
  };

  std::byte* data() const {
    if (!data_) load();
    return data_.get();
  }

  Type type_;
  Shape shape_;
  std::size_t size_;
  // It has one or the other.
  mutable Source source_;
  mutable std::unique_ptr<std::byte, Free> data_;
};

/// How a float64, which the chip lacks, becomes a float32.
enum class Narrowing : std::uint8_t {
  Nearest,
  /// An inexact value takes the neighbour whose last bit is set. That is never a value or a
  /// midpoint of a format two or more bits shorter, so rounding on to such a format gives what
  /// rounding the float64 would (Boldo and Melquiond, "When double rounding is odd", 2005).
  ToOdd,
};

inline float narrow(double value, Narrowing narrowing) {
  const auto nearest = static_cast<float>(value);
  if (narrowing == Narrowing::Nearest || nearest == value || std::isnan(value)) return nearest;
  const std::uint32_t roundedAway = std::abs(nearest) > std::abs(value) ? 1 : 0;
  return std::bit_cast<float>((std::bit_cast<std::uint32_t>(nearest) - roundedAway) | 1);
}

/// NumPy and ONNX take any byte but zero for true. The codelets need it to be 1.
inline void normaliseBools(std::span<std::byte> bools) {
  for (std::byte& each : bools) each = std::min(each, std::byte{1});
}

}  // namespace tilesim
