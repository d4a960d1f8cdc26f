#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <span>
#include <string>

#include "graph/shape.hpp"

namespace tilesim {

/// Row-major elements in the host's memory. They can be large, so they move and never copy.
class HostArray {
 public:
  /// The elements are left unset. More than NumPy's 64 dimensions are refused.
  HostArray(Type type, Shape shape);

  Type type() const { return type_; }
  const Shape& shape() const { return shape_; }
  std::size_t size() const { return size_; }

  std::span<std::byte> bytes() { return {data_.get(), size_ * sizeOf(type_)}; }
  std::span<const std::byte> bytes() const { return {data_.get(), size_ * sizeOf(type_)}; }

  /// The element's bit pattern, zero-extended.
  std::uint64_t bits(std::size_t index) const;
  void setBits(std::size_t index, std::uint64_t bits);

  /// A half gets a float's digits, so that its rounding shows: 0.099975586, not 0.1.
  std::string text(std::size_t index) const;

 private:
  struct Free {
    void operator()(std::byte* memory) const { std::free(memory); }
  };

  Type type_;
  Shape shape_;
  std::size_t size_;
  std::unique_ptr<std::byte, Free> data_;
};

}  // namespace tilesim
