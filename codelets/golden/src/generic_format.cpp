#include "tilesim/golden/generic_format.hpp"

#include "parallel.hpp"
#include "rounding.hpp"
#include "signed_bits.hpp"

namespace tilesim::golden {
namespace {

std::uint32_t power(int exponent) { return 1U << exponent; }

/// The code of the largest value, without padding.
std::uint32_t lastCode(const GenericFormat& format) {
  const std::uint32_t ones = power(format.exponentBits + format.fractionBits) - 1;
  switch (format.reserved) {
    case Reserved::TopExponent: return ones - power(format.fractionBits);
    case Reserved::TopCode:
    case Reserved::SignAndTopCode: return ones - 1;
    default: return ones;
  }
}

bool signCodeIsNan(const GenericFormat& format) {
  return format.reserved == Reserved::SignCode || format.reserved == Reserved::SignAndTopCode;
}

double magnitudeOf(const GenericFormat& format, std::uint32_t code, int fractionBits) {
  const auto field = static_cast<int>(code >> fractionBits);
  const double fraction = code % power(fractionBits) * powerOfTwo(-fractionBits);
  if (field > 0) return (1 + fraction) * powerOfTwo(field - format.bias);
  return fraction * powerOfTwo(1 - format.bias);
}

/// Without its sign, unless it is the sign alone.
std::uint32_t nanCode(const GenericFormat& format, int padding) {
  const int fractionBits = format.fractionBits + padding;
  const std::uint32_t next = (lastCode(format) + 1) << padding;
  if (signCodeIsNan(format)) return power(format.exponentBits + fractionBits);
  if (format.reserved == Reserved::TopCode) return next;
  if (format.reserved == Reserved::None || fractionBits == 0) return lastCode(format) << padding;
  const std::uint32_t floatFraction = format.ieee ? power(22) : kFloat.nan % power(23);
  return next + (floatFraction >> (23 - fractionBits));
}

int paddingIn(const GenericFormat& format, Type type) {
  const int width = 1 + format.exponentBits + format.fractionBits;
  return isSigned(type) ? 8 * static_cast<int>(sizeOf(type)) - width : 0;
}

}  // namespace

bool GenericFormat::hasInfinity() const {
  return reserved == Reserved::TopExponent || reserved == Reserved::SignAndTopCode;
}

double GenericFormat::largest() const { return magnitudeOf(*this, lastCode(*this), fractionBits); }

double GenericFormat::decode(std::uint32_t code, int padding) const {
  const std::uint32_t signBit = power(exponentBits + fractionBits + padding);
  const std::uint32_t fields = code % signBit;
  const double sign = (code & signBit) != 0 ? -1 : 1;
  if (sign < 0 && fields == 0 && signCodeIsNan(*this)) return std::copysign(kNan, sign);

  const std::uint32_t top = (lastCode(*this) + (hasInfinity() ? 1 : 0)) << padding;
  if (hasInfinity() && fields == top) return sign * kInfinity;
  if (fields > top && reserved != Reserved::None && reserved != Reserved::SignCode) {
    return std::copysign(kNan, sign);
  }
  const double magnitude = magnitudeOf(*this, fields, fractionBits + padding);
  return sign * (subnormals || magnitude >= powerOfTwo(1 - bias) ? magnitude : 0);
}

std::uint32_t GenericFormat::encode(double value, int padding) const {
  const std::uint32_t sign = std::signbit(value) ? power(exponentBits + fractionBits + padding) : 0;
  if (std::isnan(value)) return sign | nanCode(*this, padding);
  if (std::isinf(value)) return sign | (lastCode(*this) + 1) << padding;

  // Codes rise with their values.
  std::uint32_t code = 0;
  for (std::uint32_t bit = power(exponentBits + fractionBits) / 2; bit != 0; bit /= 2) {
    if (magnitudeOf(*this, code + bit, fractionBits) <= std::abs(value)) code += bit;
  }
  return sign | code << padding;
}

Array pack(const Chip& chip, const GenericFormat& format, const Array& values, Type type) {
  Array codes(type, values.shape());
  forEachElement(chip, values.size(), [&](std::size_t i) {
    codes.setBits(i, format.encode(rawValue(values, i), paddingIn(format, type)));
  });
  return codes;
}

Array pack(const GenericFormat& format, const Array& values, Type type) {
  return pack(Chip({.tiles = 0}), format, values, type);
}

Array unpack(const Chip& chip, const GenericFormat& format, const Array& codes, Type type) {
  const int padding = paddingIn(format, codes.type());
  Array values(type, codes.shape());
  forEachElement(chip, codes.size(), [&](std::size_t i) {
    const auto code = static_cast<std::uint32_t>(codes.bits(i));
    if (format.exponentBits == kFloat.exponentBits) {
      // These codes are the top bits of a float, whatever they mean.
      values.setBits(i, code << (kFloat.fractionBits - format.fractionBits - padding));
    } else {
      const double value = flushSubnormal(format.decode(code, padding));
      // Only padding that is not zero can give a half more than it holds.
      const bool narrows = type == Type::Half && std::isfinite(value);
      setRawValue(values, i, narrows ? narrow(kHalf, value, false) : value);
    }
  });
  return values;
}

Array unpack(const GenericFormat& format, const Array& codes, Type type) {
  return unpack(Chip({.tiles = 0}), format, codes, type);
}

}  // namespace tilesim::golden
