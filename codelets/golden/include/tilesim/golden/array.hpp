#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace tilesim::golden {

enum class Type : std::uint8_t {
  Bool,
  Char,
  Int8,
  UInt8,
  Int16,
  UInt16,
  Int32,
  UInt32,
  Int64,
  UInt64,
  Half,
  Float,
  Quarter,
};

/// In bytes.
unsigned sizeOf(Type type);

using Shape = std::vector<std::size_t>;

/// The bit patterns of a tensor's elements, in row-major order.
class Array {
 public:
  /// All bits clear. Only a quarter array uses `metadata`: bit 7 is set for F143 and clear for
  /// F152, and bits 5:0 are the scale, a signed power of two.
  Array(Type type, Shape shape, std::uint8_t metadata = 0);

  Type type() const { return type_; }
  const Shape& shape() const { return shape_; }
  std::uint8_t metadata() const { return metadata_; }
  std::size_t size() const { return bytes_.size() / sizeOf(type_); }

  /// Little-endian, as in tile memory.
  std::span<std::byte> bytes() { return bytes_; }
  std::span<const std::byte> bytes() const { return bytes_; }

  std::uint64_t bits(std::size_t index) const;

  /// Keeps as many low bits as an element holds.
  void setBits(std::size_t index, std::uint64_t bits);

  /// The number that the chip sees, so zero for a float subnormal. Exact up to 2^53.
  double value(std::size_t index) const;

  /// Stores a number that the type holds exactly. Every NaN becomes the chip's own.
  void setValue(std::size_t index, double value);

  bool operator==(const Array&) const = default;

 private:
  Type type_;
  Shape shape_;
  std::uint8_t metadata_;
  std::vector<std::byte> bytes_;
};

}  // namespace tilesim::golden
