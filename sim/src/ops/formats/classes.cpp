// Settles a cast's class and types.

#include <algorithm>

#include <fmt/core.h>

#include "ops/formats/noise.hpp"
#include "tilesim/sim/gfloat_cast.hpp"

namespace tilesim {
namespace {

using enum FormatClass;

bool isSmall(const FloatFormat& format) {
  return format.exponentBits <= 5 && format.fractionBits <= 10 && format.width() < 16;
}

struct Classification {
  FormatClass name;
  Type calculation;
  Type native;
  Type storage;
};

Classification classify(const FloatFormat& format, std::optional<Type> request) {
  using enum Type;
  const bool hasTopExponent = format.specialCodes == SpecialCodes::TopExponent;
  const unsigned width = format.width();
  if (isSmall(format) && request != Float) {
    if (width > 8) return {QuantisedFp16, Half, Half, Half};
    if (format.exponentBits <= 4) return {MinNormAlignGf8, Half, Half, Int8};
    return {hasTopExponent ? OneFiveTwoGf8 : MaxNormAlignGf8, Half, Half, Int8};
  }
  if (format.exponentBits == 5 && format.fractionBits == 10 && hasTopExponent) {
    return {IeeeFp16, Float, Half, Half};
  }
  if (width <= 8) return {EnableDenormGf16, Float, format.exponentBits <= 5 ? Half : Float, Int8};
  if (width > 16) return {QuantisedFp32, Float, Float, Float};
  if (format.exponentBits == 8) return {Bfloat16, Float, Float, Int16};
  return {format.subnormals ? EnableDenormGf16 : NoDenormGf16, Float, Float, Int16};
}

/// The caller's choice of a type for values, or else the class's.
Type valueType(const FloatFormat& format, std::string_view role, std::optional<Type> chosen,
               Type usual) {
  if (!chosen) return usual == Type::Half && !format.fitsHalf() ? Type::Float : usual;
  if (*chosen == Type::Float || (*chosen == Type::Half && format.fitsHalf())) return *chosen;
  throw Error(fmt::format("the {} type cannot be {}, which does not hold the format's values", role,
                          nameOf(*chosen)));
}

bool holdsCodes(Type type) {
  return type == Type::Int8 || type == Type::UInt8 || type == Type::Int16 || type == Type::UInt16;
}

Type storageFor(const FloatFormat& format, std::optional<Type> chosen, Type usual) {
  if (!holdsCodes(chosen.value_or(usual))) return valueType(format, "storage", chosen, usual);
  if (!chosen && format.ieee) return usual == Type::Int8 ? Type::UInt8 : Type::UInt16;
  const Type type = chosen.value_or(usual);
  if (format.width() > 8 * sizeOf(type)) {
    throw Error(fmt::format("codes of {} bits do not fit in {}", format.width(), nameOf(type)));
  }
  if (format.width() == 9 && format.exponentBits == 8 && type == Type::UInt16) {
    throw Error("a format with 8 exponent bits and no fraction has no right-aligned codes");
  }
  return type;
}

}  // namespace

GfloatCast::GfloatCast(const FormatConfig& format, const RoundConfig& rounding)
    : format_(format.format.validated()), rounding_(rounding) {
  const Classification usual = classify(format_, format.requestedCalculation);
  const std::optional<Type> chosen =
      format.calculation ? format.calculation : format.requestedCalculation;
  if ((chosen == Type::Half || format.requestedCalculation == Type::Half) && !isSmall(format_)) {
    throw Error("the calculation type can be float16 only for a format that is narrower");
  }
  class_ = usual.name;
  calculation_ = valueType(format_, "calculation", chosen, usual.calculation);
  native_ = valueType(format_, "native", format.native, usual.native);
  storage_ = storageFor(format_, format.storage, usual.storage);

  if (format_.specialCodes == SpecialCodes::None) {
    rounding_.saturate |= format_.ieee;
    if (isPacked() && !rounding_.saturate) {
      throw Error("the format has no code for the NaN that overflow gives, so it must saturate");
    }
  }
  rounding_.randomBits = std::min(rounding.randomBits, calculation_ == Type::Half ? 10U : 23U);
  randomSettings(rounding_);  // For its refusals.
}

}  // namespace tilesim
