#include <array>

#include "verify/cases.hpp"

namespace tilesim {
namespace {

// Magnitudes: the sign is drawn separately.
constexpr std::array<std::uint64_t, 16> kSpecialFloats = {
    0x00000000, 0x00000001, 0x007FFFFF, 0x00800000,  // Zero, subnormals, the smallest normal.
    0x7F7FFFFF, 0x7F800000, 0x7FC00000, 0x7F800001,  // The largest, infinity, both kinds of NaN.
    0x477FE000, 0x477FEFFF, 0x477FF000,              // Half's largest, and either side of overflow.
    0x33000000, 0x33000001, 0x387FE000,              // Ties and near ties among half's subnormals.
    0x3F801000, 0x3F803000,                          // Ties that round down, and up, to even.
};
constexpr std::array<std::uint64_t, 9> kSpecialHalves = {
    0x0000, 0x0001, 0x03FF, 0x0400, 0x3C00, 0x7BFF, 0x7C00, 0x7E00, 0x7C01,
};

/// A float with few fraction bits is a value or a midpoint of narrower formats. This gives one
/// such, or the float on either side.
std::uint64_t besideAShortFloat(std::uint64_t bits, std::uint64_t pick) {
  constexpr std::array<unsigned, 10> kKeptBits = {0, 1, 2, 3, 4, 5, 8, 10, 11, 15};
  const unsigned dropped = 23 - kKeptBits[pick % kKeptBits.size()];
  return (bits >> dropped << dropped) + pick / kKeptBits.size() % 3 - 1;
}

std::uint64_t awkwardBits(Type type, std::mt19937_64& random) {
  const std::uint64_t bits = random();
  const std::uint64_t choice = random();
  const bool isSpecial = choice % 4 == 0;
  const std::uint64_t pick = choice / 4;
  const std::uint64_t signBit = std::uint64_t{1} << (8 * sizeOf(type) - 1);
  const std::uint64_t sign = bits & signBit;

  if (type == Type::Bool) return bits & 1;
  if (type == Type::Half)
    return isSpecial ? sign | kSpecialHalves[pick % kSpecialHalves.size()] : bits;
  if (type == Type::Float) {
    if (isSpecial) return sign | kSpecialFloats[pick % kSpecialFloats.size()];
    // Random bits alone would rarely fall within half's range, 2^-24 to 2^16.
    const std::uint64_t exponent = 127 - 26 + pick % 44;
    const std::uint64_t number = choice % 4 == 1 ? bits : (bits & 0x807FFFFF) | exponent << 23;
    return (bits >> 32) % 2 == 0 ? number : besideAShortFloat(number, bits >> 33);
  }
  // The integers at which signed and unsigned types wrap, and their neighbours.
  return isSpecial ? sign + pick % 3 - 1 : bits;
}

std::uint64_t plainBits(Type type, std::uint64_t bits) {
  if (type == Type::Bool) return bits & 1;
  if (type == Type::Half) return 0x3800 + bits % 0x800;
  return type == Type::Float ? 0x3F000000 + bits % 0x1000000 : 1 + bits % 100;
}

}  // namespace

HostArray plainValues(Type type, const Shape& shape, std::mt19937_64& random) {
  HostArray array(type, shape);
  for (std::size_t i = 0; i < array.size(); ++i) array.setBits(i, plainBits(type, random()));
  return array;
}

HostArray awkwardValues(Type type, const Shape& shape, std::mt19937_64& random) {
  HostArray array(type, shape);
  for (std::size_t i = 0; i < array.size(); ++i) array.setBits(i, awkwardBits(type, random));
  return array;
}

}  // namespace tilesim
