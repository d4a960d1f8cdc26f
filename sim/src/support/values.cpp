#include "tilesim/sim/values.hpp"

#include <bit>
#include <cmath>
#include <limits>
#include <optional>

#include <fmt/core.h>

#include "support/host_array.hpp"
#include "tilesim/isa/default_float_mode.hpp"
#include "tilesim/isa/error.hpp"
#include "tilesim/isa/half.hpp"

namespace tilesim {
namespace {

template <typename Integer, typename Value>
std::optional<std::uint64_t> exactBits(Value value) {
  if constexpr (std::is_floating_point_v<Value>) {
    using Limits = std::numeric_limits<Integer>;
    const bool inRange =
        value >= static_cast<double>(Limits::min()) && value < std::ldexp(1.0, Limits::digits);
    if (!inRange || std::trunc(value) != value) return std::nullopt;
  } else if (!std::in_range<Integer>(value)) {
    return std::nullopt;
  }
  return static_cast<std::make_unsigned_t<Integer>>(static_cast<Integer>(value));
}

std::optional<std::uint64_t> convert(auto value, Type type) {
  switch (type) {
    case Type::Bool:
      return value == 0 || value == 1 ? exactBits<std::uint8_t>(value) : std::nullopt;
    case Type::Char:
    case Type::Int8: return exactBits<std::int8_t>(value);
    case Type::UInt8: return exactBits<std::uint8_t>(value);
    case Type::Int16: return exactBits<std::int16_t>(value);
    case Type::UInt16: return exactBits<std::uint16_t>(value);
    case Type::Int32: return exactBits<std::int32_t>(value);
    case Type::UInt32: return exactBits<std::uint32_t>(value);
    case Type::Int64: return exactBits<std::int64_t>(value);
    case Type::UInt64: return exactBits<std::uint64_t>(value);
    case Type::Half: return nearestHalf(static_cast<double>(value));
    case Type::Float: return std::bit_cast<std::uint32_t>(static_cast<float>(value));
    case Type::Quarter: break;
  }
  throw Error("a number has no quarter code until the metadata is known, at run time");
}

}  // namespace

std::uint64_t Scalar::bitsAs(Type type) const {
  const DefaultFloatMode hostMode;
  return std::visit(
      [&](auto value) {
        if (const auto bits = convert(value, type)) return *bits;
        throw Error(fmt::format("{} cannot hold the value {}", nameOf(type), value));
      },
      value_);
}

std::vector<std::byte> Values::encode(Type type, std::size_t count) const {
  const unsigned size = sizeOf(type);
  std::vector<std::byte> bytes = bytes_;
  for (const Scalar& number : numbers_) {
    const std::uint64_t bits = number.bitsAs(type);
    for (unsigned i = 0; i < size; ++i) bytes.push_back(static_cast<std::byte>(bits >> 8 * i));
  }
  if (type == Type::Bool) normaliseBools(bytes);
  if (bytes.size() == size || bytes.size() == count * size) return bytes;
  const std::string given = bytes_.empty() ? fmt::format("{} values", numbers_.size())
                                           : fmt::format("{} bytes", bytes_.size());
  throw Error(fmt::format("{} were given for {} elements of {}", given, count, nameOf(type)));
}

}  // namespace tilesim
