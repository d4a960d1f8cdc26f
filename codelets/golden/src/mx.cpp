#include "tilesim/golden/mx.hpp"

#include "format_rounding.hpp"
#include "parallel.hpp"
#include "signed_bits.hpp"

namespace tilesim::golden {
namespace {

constexpr std::size_t kMxBlock = 32;
constexpr int kScaleBias = 127;
constexpr std::uint8_t kNanScale = 255;
/// Of an Int8 element.
constexpr double kIntegerStep = 0x1p-6;

GenericFormat elementFormatOf(MxFormat format) {
  using enum Reserved;
  switch (format) {
    case MxFormat::Fp8E4M3: return {4, 3, 7, true, TopCode, true, true};
    case MxFormat::Fp8E5M2: return {5, 2, 15, true, TopExponent, true, true};
    case MxFormat::Fp6E3M2: return {3, 2, 3, true, None, true, true};
    case MxFormat::Fp6E2M3: return {2, 3, 1, true, None, true, true};
    case MxFormat::Fp4E2M1: return {2, 1, 1, true, None, true, true};
    case MxFormat::Int8: break;
  }
  return {0, 8, -1, true, None, false, true};  // It has the same steps, and twice the range.
}

/// Where the elements of a shape lie among its blocks.
class Blocks {
 public:
  explicit Blocks(const Shape& shape)
      : length_(shape.empty() ? 1 : shape.back()), inARow_((length_ + kMxBlock - 1) / kMxBlock) {}

  std::size_t of(std::size_t element) const {
    return element / length_ * inARow_ + element % length_ / kMxBlock;
  }

 private:
  std::size_t length_;
  std::size_t inARow_;
};

Array findScales(const Array& input, MxFormat format) {
  const Blocks blocks(input.shape());
  std::vector<double> largest(input.size() == 0 ? 0 : blocks.of(input.size() - 1) + 1);
  for (std::size_t i = 0; i < input.size(); ++i) {
    const double magnitude = std::abs(rawValue(input, i));
    double& soFar = largest[blocks.of(i)];
    if (magnitude > soFar || std::isnan(magnitude)) soFar = magnitude;
  }
  Array scales(Type::UInt8, {largest.size()});
  for (std::size_t i = 0; i < largest.size(); ++i)
    scales.setBits(i, mxScaleCode(format, largest[i]));
  return scales;
}

double scaleOf(std::uint64_t code) {
  return code == kNanScale ? kNan : powerOfTwo(static_cast<int>(code) - kScaleBias);
}

}  // namespace

std::uint8_t mxScaleCode(MxFormat format, double largestMagnitude) {
  if (std::isnan(largestMagnitude)) return kNanScale;
  const int largestPower =
      format == MxFormat::Int8 ? 0 : exponentOf(elementFormatOf(format).largest());
  // Zero and infinity have exponents far beyond the range.
  const int power = std::clamp(exponentOf(largestMagnitude) - largestPower, -127, 127);
  return static_cast<std::uint8_t>(power + kScaleBias);
}

MxCodes packMx(Chip& chip, const Layout& layout, const Array& input, MxFormat format,
               Rounding rounding, const Array* randomBits) {
  rounding.saturate = true;
  const GenericFormat element = elementFormatOf(format);
  const Blocks blocks(input.shape());
  MxCodes codes{{Type::UInt8, input.shape()}, findScales(input, format)};
  const auto quotient = [&](std::size_t i) {
    const double scale = scaleOf(codes.scales.bits(blocks.of(i)));
    return std::isnan(scale) ? 0 : rawValue(input, i) / scale;
  };
  const auto encode = [&](double value) -> std::uint64_t {
    if (format != MxFormat::Int8) return element.encode(value);
    return static_cast<std::int64_t>(std::clamp(value / kIntegerStep, -128.0, 127.0));
  };
  run(chip, layout, {Type::Float}, [&](Worker& worker, const Share& share) {
    for (const Grain grain : share) {
      if (grain.empty()) continue;
      const Lanes y =
          roundPair(worker, element, rounding, {quotient(grain.front()), quotient(grain.back())},
                    wordsAt(randomBits, grain));
      for (std::size_t i = 0; i < grain.size(); ++i) codes.elements.setBits(grain[i], encode(y[i]));
    }
  });
  return codes;
}

Array unpackMx(const Chip& chip, MxFormat format, const MxCodes& codes) {
  const GenericFormat element = elementFormatOf(format);
  const Blocks blocks(codes.elements.shape());
  Array values(Type::Float, codes.elements.shape());
  forEachElement(chip, values.size(), [&](std::size_t i) {
    const auto code = static_cast<std::uint8_t>(codes.elements.bits(i));
    const double value = format == MxFormat::Int8 ? static_cast<std::int8_t>(code) * kIntegerStep
                                                  : element.decode(code);
    const double product = value * scaleOf(codes.scales.bits(blocks.of(i)));
    // It is exact as a float, perhaps a subnormal one, unless it overflows.
    setRawValue(values, i, std::isnan(product) ? kNan : static_cast<float>(product));
  });
  return values;
}

}  // namespace tilesim::golden
