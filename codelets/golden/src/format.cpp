#include "format.hpp"

namespace tilesim::golden {
namespace {

std::uint32_t signBit(const Format& format) {
  return 1U << (format.exponentBits + format.fractionBits);
}

/// The lowest positive code that is not a number: infinity, where the format has one.
std::uint32_t firstSpecialCode(const Format& format) {
  if (format.specialCodes == SpecialCodes::SignOnly) return signBit(format);
  return signBit(format) - (1U << format.fractionBits);
}

double decodeMagnitude(const Format& format, std::uint32_t code) {
  if (code == firstSpecialCode(format)) return kInfinity;
  if (code > firstSpecialCode(format)) return kNan;
  const std::uint32_t hiddenBit = 1U << format.fractionBits;
  const auto exponent = static_cast<int>(code >> format.fractionBits);
  const std::uint32_t significand = code % hiddenBit + (exponent == 0 ? 0 : hiddenBit);
  return significand * powerOfTwo(std::max(exponent, 1) - format.bias - format.fractionBits);
}

std::uint32_t encodeMagnitude(const Format& format, double magnitude) {
  if (magnitude == 0) return 0;
  if (magnitude == kInfinity) return firstSpecialCode(format);
  const int exponent = std::max(exponentOf(magnitude) + format.bias, 1);
  const auto significand = static_cast<std::uint32_t>(
      magnitude * powerOfTwo(format.fractionBits + format.bias - exponent));
  // A normal number's hidden bit adds the missing 1 to the exponent field.
  return ((exponent - 1) << format.fractionBits) + significand;
}

}  // namespace

double Format::largest() const { return decode(firstSpecialCode(*this) - 1); }

double Format::decode(std::uint32_t code) const {
  if (code == nan) return kNan;
  const double magnitude = decodeMagnitude(*this, code & ~signBit(*this));
  return std::copysign(magnitude, -static_cast<std::int64_t>(code & signBit(*this)));
}

std::uint32_t Format::encode(double value) const {
  if (std::isnan(value)) return nan;
  if (value == 0 && specialCodes == SpecialCodes::SignOnly) return 0;
  return (std::signbit(value) ? signBit(*this) : 0) | encodeMagnitude(*this, std::abs(value));
}

Format formatOf(Type type, std::uint8_t metadata) {
  if (type == Type::Float) return kFloat;
  if (type == Type::Half) return kHalf;
  const int scale = (metadata & 0x1F) - (metadata & 0x20);
  if ((metadata & 0x80) != 0) return {4, 3, 8 - scale, SpecialCodes::SignOnly, 0x80};
  return {5, 2, 16 - scale, SpecialCodes::SignOnly, 0x80};
}

}  // namespace tilesim::golden
