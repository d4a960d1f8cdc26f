#include "run/debug/value.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <utility>

#include <fmt/core.h>

#include "support/parse.hpp"
#include "tilesim/isa/float_lanes.hpp"
#include "tilesim/isa/half.hpp"

namespace tilesim::debug {
namespace {

using LaneKind = LaneType::Kind;

constexpr std::size_t kRegisterBytes = 4;

std::int64_t signExtended(std::uint64_t bits, unsigned bytes) {
  const unsigned spare = 64 - 8 * bytes;
  return static_cast<std::int64_t>(bits << spare) >> spare;
}

std::uint64_t lowBytes(std::uint64_t bits, unsigned bytes) {
  return bits & ~std::uint64_t{0} >> (64 - 8 * bytes);
}

std::uint64_t nearestFp8(double real, bool format) {
  constexpr std::uint8_t kSign = 0x80;  // On its own it is the only NaN.
  if (!std::isfinite(real)) return kSign;
  const auto errorOf = [&](std::uint8_t code) {
    return std::pair(std::abs(fp8ToFloat(code, format) - std::min(std::abs(real), 1e6)), code % 2);
  };
  std::uint8_t best = 0;
  for (std::uint8_t code = 1; code < kSign; ++code) {
    if (errorOf(code) < errorOf(best)) best = code;
  }
  return real < 0 && best != 0 ? best | kSign : best;
}

}  // namespace

LaneType LaneType::of(Type type) {
  if (type == Type::Quarter) return {Kind::Bits, 1};
  if (type == Type::Bool) return {Kind::Bool, 1};
  if (isReal(type)) return {Kind::Real, sizeOf(type)};
  return {isSignedInteger(type) ? Kind::Signed : Kind::Unsigned, sizeOf(type)};
}

std::optional<LaneType> LaneType::named(std::string_view name) {
  const std::string lower = lowerCase(name);
  if (lower == "f8" || lower == "fp8" || lower == "quarter") return {{Kind::Fp8, 1}};
  if (lower == "f143" || lower == "e4m3fnuz") return {{Kind::F143, 1}};
  if (lower == "f152" || lower == "e5m2fnuz") return {{Kind::F152, 1}};
  for (const Type type : allTypes()) {
    const char letter = isReal(type) ? 'f' : (isSignedInteger(type) ? 'i' : 'u');
    if (type != Type::Bool && lower == fmt::format("{}{}", letter, 8 * sizeOf(type)))
      return of(type);
  }
  const std::optional<Type> type = parseType(name);
  return type ? std::optional(of(*type)) : std::nullopt;
}

std::string LaneType::text(std::uint64_t bits) const {
  switch (kind) {
    case Kind::Bits: return fmt::format("{:#0{}x}", bits, 2 + 2 * bytes);
    case Kind::Binary: return fmt::format("{:#0{}b}", bits, 2 + 8 * bytes);
    case Kind::Word:
    case Kind::Signed: return std::to_string(signExtended(bits, bytes));
    case Kind::Unsigned: return std::to_string(bits);
    case Kind::Bool: return bits != 0 ? "true" : "false";
    default: break;
  }
  // A half gets a float's digits, as in the summary, so that its rounding shows.
  const double real = std::get<double>(decode(*this, bits));
  return bytes == sizeof real ? fmt::format("{}", real)
                              : fmt::format("{}", static_cast<float>(real));
}

Quantity decode(LaneType type, std::uint64_t bits) {
  if (type.kind == LaneKind::Word || type.kind == LaneKind::Signed) {
    return signExtended(bits, type.bytes);
  }
  if (!type.isFloat()) return static_cast<std::int64_t>(bits);
  switch (type.bytes) {
    case 1: return double{fp8ToFloat(static_cast<std::uint8_t>(bits), type.kind == LaneKind::F143)};
    case 2: return double{halfToFloat(static_cast<HalfBits>(bits))};
    case 4: return double{std::bit_cast<float>(static_cast<std::uint32_t>(bits))};
    default: return std::bit_cast<double>(bits);
  }
}

std::uint64_t encode(LaneType type, Quantity quantity) {
  const double real = std::visit([](auto each) { return static_cast<double>(each); }, quantity);
  const auto* integer = std::get_if<std::int64_t>(&quantity);
  if (type.isFloat() || (integer == nullptr && type == LaneType{LaneKind::Bits, 4})) {
    switch (type.bytes) {
      case 1: return nearestFp8(real, type.kind == LaneKind::F143);
      case 2: return nearestHalf(real);
      case 4: return std::bit_cast<std::uint32_t>(static_cast<float>(real));
      default: return std::bit_cast<std::uint64_t>(real);
    }
  }
  if (integer == nullptr) throw Error(fmt::format("{} is real, and this holds an integer", real));
  if (type.kind == LaneKind::Bool) return *integer != 0 ? 1 : 0;
  const std::uint64_t bits = lowBytes(*integer, type.bytes);
  if (std::cmp_not_equal(bits, *integer) && signExtended(bits, type.bytes) != *integer) {
    throw Error(fmt::format("{} does not fit in {} bits", *integer, 8 * type.bytes));
  }
  return bits;
}

Value Value::of(Quantity quantity) {
  if (const auto* real = std::get_if<double>(&quantity)) {
    return {std::bit_cast<std::uint64_t>(*real), {LaneKind::Real, 8}};
  }
  const std::int64_t integer = std::get<std::int64_t>(quantity);
  const unsigned bytes =
      std::in_range<std::int32_t>(integer) || std::in_range<std::uint32_t>(integer) ? 4 : 8;
  return {lowBytes(integer, bytes), {integer < 0 ? LaneKind::Signed : LaneKind::Unsigned, bytes}};
}

Value Value::lane(std::size_t index) const {
  if (index >= count)
    throw Error(fmt::format("index {} is past the end: there are {}", index, count));
  return {storage, type, 1, false, offset + index * type.bytes};
}

Value Value::lanes(std::size_t first, std::size_t end) const {
  if (first > end || end > count) {
    throw Error(fmt::format("the slice {}:{} is not within 0:{}", first, end, count));
  }
  return {storage, type, end - first, true, offset + first * type.bytes};
}

Value Value::as(LaneType other, const Frame& frame) const {
  if (other.kind == LaneKind::Fp8) {
    const auto* registers = std::get_if<Registers>(&storage);
    const bool areWeights =
        registers != nullptr && registers->front().kind == NamedRegister::Kind::Shared;
    const std::uint32_t formats = frame.open(frame.tile).view().reg(frame.context, reg::kFpFormats);
    const bool format = (formats & (areWeights ? kFpWeightFormat : kFpOperandFormat)) != 0;
    other.kind = format ? LaneKind::F143 : LaneKind::F152;
  }
  if (other == type) return *this;
  if (isResult() && type == LaneType{LaneKind::Real, 8}) {
    if (other.isFloat()) return {encode(other, quantity(frame)), other};
    return as({LaneKind::Real, 4}, frame).as({other.kind, std::min(other.bytes, 4U)}, frame);
  }
  if (bytes() % other.bytes != 0) {
    throw Error(fmt::format("{} bytes are not whole lanes of {}", bytes(), other.bytes));
  }
  return {storage, other, bytes() / other.bytes, isList || bytes() != other.bytes, offset};
}

std::vector<Stretch> Value::locate(TileId tile) const {
  if (const auto* start = std::get_if<TileAddress>(&storage)) {
    return {{{start->tile, static_cast<Address>(start->address + offset)}, 0, bytes()}};
  }
  return std::get<const NamedBuffer*>(storage)->locate(offset, bytes(), tile);
}

std::vector<std::byte> Value::read(const Frame& frame) const {
  std::vector<std::byte> all(bytes());
  if (isInMemory()) {
    for (const auto& [start, at, size] : locate(frame.tile)) {
      frame.open(start.tile).view().read(start.address, std::span(all).subspan(at, size));
    }
    return all;
  }
  const auto* registers = std::get_if<Registers>(&storage);
  const Stepper* tile = registers != nullptr ? &frame.open(frame.tile) : nullptr;
  std::uint64_t word = tile == nullptr ? std::get<std::uint64_t>(storage) >> 8 * (offset % 8) : 0;
  for (std::size_t i = 0; i < all.size(); ++i, word >>= 8) {
    const std::size_t within = (offset + i) % kRegisterBytes;
    if (tile != nullptr && (i == 0 || within == 0)) {
      word = (*registers)[(offset + i) / kRegisterBytes].read(*tile, frame.context) >> 8 * within;
    }
    all[i] = static_cast<std::byte>(word);
  }
  return all;
}

std::uint64_t Value::bits(const Frame& frame) const {
  if (count != 1) throw Error(fmt::format("that has {} lanes; choose one, as with [0]", count));
  if (isResult()) return lowBytes(std::get<std::uint64_t>(storage) >> 8 * offset, type.bytes);
  std::uint64_t word = 0;
  std::memcpy(&word, read(frame).data(), type.bytes);
  return word;
}

void Value::write(Stepper& tile, ContextId context, std::span<const std::byte> source) const {
  if (isInMemory()) {
    for (const auto& [start, at, size] : locate(tile.tile())) {
      if (start.tile != tile.tile()) throw Error("that is on several tiles; set a part at a time");
      tile.view().write(start.address, source.subspan(at, size));
    }
    return;
  }
  for (std::size_t done = 0; done < source.size();) {
    const NamedRegister& target = std::get<Registers>(storage)[(offset + done) / kRegisterBytes];
    const std::size_t within = (offset + done) % kRegisterBytes;
    const std::size_t size = std::min(kRegisterBytes - within, source.size() - done);
    std::uint32_t word = target.read(tile, context);
    std::memcpy(reinterpret_cast<std::byte*>(&word) + within, &source[done], size);
    target.write(tile, context, word);
    done += size;
  }
}

std::string describeLanes(LaneType type, std::span<const std::byte> bytes, bool isList) {
  std::string text;
  for (std::size_t at = 0; at < bytes.size(); at += type.bytes) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &bytes[at], type.bytes);
    text += (at == 0 ? "" : ", ") + type.text(bits);
  }
  return isList ? '{' + text + '}' : text;
}

Format::Format(std::string_view text) {
  constexpr std::size_t kMostLanes = 1 << 20;
  constexpr std::string_view kSizes = "bhwg";
  const std::string_view letters =
      text.substr(std::min(text.find_first_not_of("0123456789"), text.size()));
  if (letters.size() < text.size()) {
    count = parseUnsigned(text.substr(0, text.size() - letters.size()), 1, kMostLanes);
  }
  type = LaneType::named(letters);
  for (const char c : type ? "" : letters) {
    if (bytes == 0 && kSizes.find(c) != kSizes.npos) {
      bytes = 1U << kSizes.find(c);
    } else if (letter == 0 && std::string_view("duxtfi").find(c) != kSizes.npos) {
      letter = c;
    } else {
      throw Error(fmt::format("unknown format '/{}'; see 'help print'", text));
    }
  }
  if (letter == 'f' && bytes == 8) throw Error("the chip has no 64-bit floats");
}

LaneType Format::applyTo(LaneType own) const {
  if (type) return *type;
  const unsigned size = bytes != 0 ? bytes : own.bytes;
  switch (letter == 0 && bytes != 0 ? (bytes == 2 ? 'f' : 'x') : letter) {
    case 'd': return {LaneKind::Signed, size};
    case 'u': return {LaneKind::Unsigned, size};
    case 'x': return {LaneKind::Bits, size};
    case 't': return {LaneKind::Binary, size};
    case 'f':
      if (own.isFloat() && size == own.bytes) return own;
      return {size == 1 ? LaneKind::Fp8 : LaneKind::Real, std::min(size, 4U)};
    default: return own;
  }
}

}  // namespace tilesim::debug
