#pragma once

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

  /// The float64 values that the elements were narrowed from, if errors are measured against them.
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

}  // namespace tilesim
