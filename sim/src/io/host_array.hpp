#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "tilesim/isa/type.hpp"

namespace tilesim {

/// NumPy's own limit.
inline constexpr std::size_t kMaxArrayRank = 64;
/// Far more than a chip holds: the Mk2 has 0.9 GB.
inline constexpr std::uint64_t kMaxArrayElements = std::uint64_t{1} << 32;

/// Throws an `Error` if the shape is past one of the limits above.
std::size_t countElements(std::span<const std::size_t> shape);

/// As NumPy prints it: "()", "(3,)", "(8, 128)".
std::string describeShape(std::span<const std::size_t> shape);

/// Row-major elements in the host's memory. They can be large, so they move and never copy.
class HostArray {
 public:
  /// The elements are left unset.
  HostArray(Type type, std::vector<std::size_t> shape);

  Type type() const { return type_; }
  const std::vector<std::size_t>& shape() const { return shape_; }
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
  std::vector<std::size_t> shape_;
  std::size_t size_;
  std::unique_ptr<std::byte, Free> data_;
};

}  // namespace tilesim
