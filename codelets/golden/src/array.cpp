#include "tilesim/golden/array.hpp"

#include <functional>
#include <numeric>
#include <utility>

#include "format.hpp"
#include "rounding.hpp"

namespace tilesim::golden {

unsigned sizeOf(Type type) {
  switch (type) {
    case Type::Int64:
    case Type::UInt64: return 8;
    case Type::Int32:
    case Type::UInt32:
    case Type::Float: return 4;
    case Type::Int16:
    case Type::UInt16:
    case Type::Half: return 2;
    default: return 1;
  }
}

Array::Array(Type type, Shape shape, std::uint8_t metadata)
    : type_(type),
      shape_(std::move(shape)),
      metadata_(metadata),
      bytes_(std::reduce(shape_.begin(), shape_.end(), std::size_t{sizeOf(type)},
                         std::multiplies{})) {}

std::uint64_t Array::bits(std::size_t index) const {
  const std::size_t width = sizeOf(type_);
  std::uint64_t bits = 0;
  for (std::size_t i = 0; i < width; ++i) {
    bits |= std::to_integer<std::uint64_t>(bytes_.at(index * width + i)) << (8 * i);
  }
  return bits;
}

void Array::setBits(std::size_t index, std::uint64_t bits) {
  const std::size_t width = sizeOf(type_);
  for (std::size_t i = 0; i < width; ++i) {
    bytes_.at(index * width + i) = static_cast<std::byte>(bits >> (8 * i));
  }
}

double Array::value(std::size_t index) const {
  const std::uint64_t code = bits(index);
  if (isReal(type_)) {
    return flushSubnormal(formatOf(type_, metadata_).decode(static_cast<std::uint32_t>(code)));
  }
  if (!isSigned(type_)) return static_cast<double>(code);
  const unsigned unused = 64 - 8 * sizeOf(type_);
  return static_cast<double>(static_cast<std::int64_t>(code << unused) >> unused);
}

void Array::setValue(std::size_t index, double value) {
  if (isReal(type_)) {
    setBits(index, formatOf(type_, metadata_).encode(value));
  } else {
    setBits(index,
            value < 0 ? -static_cast<std::uint64_t>(-value) : static_cast<std::uint64_t>(value));
  }
}

}  // namespace tilesim::golden
