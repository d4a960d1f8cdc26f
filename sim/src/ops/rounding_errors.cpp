#include "ops/rounding_errors.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "tilesim/isa/half.hpp"

namespace tilesim {
namespace {

constexpr std::size_t kPiece = ErrorMeter::kLongestPiece;

template <typename Element, typename Convert = std::identity>
void readAs(const HostArray& array, std::size_t first, std::span<double> numbers,
            Convert convert = {}) {
  const std::byte* next = array.bytes().data() + first * sizeof(Element);
  for (double& number : numbers) {
    Element element;
    std::memcpy(&element, next, sizeof element);
    next += sizeof element;
    number = static_cast<double>(convert(element));
  }
}

std::vector<double> tabulate(Type type, const std::function<double(std::uint32_t)>& decode) {
  std::vector<double> values(std::size_t{1} << (8 * sizeOf(type)));
  for (std::uint32_t code = 0; code < values.size(); ++code) values[code] = decode(code);
  return values;
}

double ulpAt(double x, const Grid& grid) {
  constexpr std::uint64_t kExponentBits = 0x7FF0'0000'0000'0000;
  const auto binade = std::bit_cast<double>(std::bit_cast<std::uint64_t>(x) & kExponentBits);
  return std::max(binade * grid.relativeUlp, grid.smallestUlp);
}

/// Calls `visit` with the same piece of both.
void forEachPiece(const Numbers& inputs, const Numbers& results, const auto& visit) {
  std::vector<double> x(kPiece);
  std::vector<double> y(kPiece);
  for (std::size_t first = 0; first < inputs.size(); first += kPiece) {
    x.resize(std::min(kPiece, inputs.size() - first));
    y.resize(x.size());
    inputs.read(first, x);
    results.read(first, y);
    visit(x, y);
  }
}

/// The number must not be negative. Unlike std::floor, this needs no call on any host.
double wholePart(double x) { return static_cast<double>(static_cast<std::int64_t>(x)); }

double cutToWhole(double steps, RoundingScheme scheme) {
  if (scheme == RoundingScheme::NearestEven) return std::rint(steps);
  return wholePart(scheme == RoundingScheme::HalfStep ? steps + 0.5 : steps);
}

bool isMeasured(double x, double error, const Grid& grid) {
  return x > grid.overflowBelow && x < grid.overflowAbove && std::isfinite(error);
}

using Histogram = decltype(RoundingErrors::histogram);

/// This loop sees every element, so its usual path has no call and no branch that is hard to guess.
[[gnu::flatten]] ErrorMeter::Sums addPiece(ErrorMeter::Sums sums, Histogram& histogram,
                                           std::span<const double> inputs,
                                           std::span<const double> results, const Grid grid) {
  constexpr double kBinsPerUlp = RoundingErrors::kBins / 2.0;
  std::array<int, kPiece> bins{};
  int* nextBin = bins.data();
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const double x = inputs[i];
    const double error = results[i] - x;
    if (!isMeasured(x, error, grid)) [[unlikely]] {
      sums.overflowed += std::isfinite(x) ? 1 : 0;
      continue;
    }
    const double ulps = error / ulpAt(x, grid);
    sums.ulps += ulps;
    sums.outwardUlps += ulps * std::copysign(1.0, x);
    sums.squaredUlps += ulps * ulps;
    sums.squares += error * error;
    sums.maxUlp = std::max(sums.maxUlp, std::abs(ulps));
    const auto isZero = [](double v) { return std::bit_cast<std::uint64_t>(v) << 1 == 0; };
    sums.flushed += static_cast<unsigned>(isZero(results[i]) > isZero(x));
    const double place = std::min(std::max((ulps + 1) * kBinsPerUlp, 0.0), 2 * kBinsPerUlp - 1);
    *nextBin++ = static_cast<int>(place);
  }
  // Apart, because a store whose address waits for the division would hold up the next element.
  for (const int bin : std::span(bins.data(), nextBin)) ++histogram[bin];
  return sums;
}

}  // namespace

Numbers::Numbers(const HostArray& array) : array_(array) {}

Numbers::Numbers(const HostArray& codes, const std::function<double(std::uint32_t)>& decode)
    : array_(codes), values_(tabulate(codes.type(), decode)) {}

Numbers Numbers::asGiven() const {
  Numbers given = *this;
  given.originals_ = array_.originals;
  return given;
}

void Numbers::read(std::size_t first, std::span<double> numbers) const {
  if (!originals_.empty()) {
    std::size_t next = first % originals_.size();
    for (double& number : numbers) {
      number = originals_[next++];
      if (next == originals_.size()) next = 0;
    }
    return;
  }
  if (!values_.empty()) {
    const auto lookUp = [values = values_.data()](unsigned code) { return values[code]; };
    return sizeOf(array_.type()) == 1 ? readAs<std::uint8_t>(array_, first, numbers, lookUp)
                                      : readAs<std::uint16_t>(array_, first, numbers, lookUp);
  }
  switch (array_.type()) {
    case Type::Float: return readAs<float>(array_, first, numbers);
    case Type::Half: {
      static const std::vector<double> halves = tabulate(
          Type::Half, [](std::uint32_t code) { return halfToFloat(static_cast<HalfBits>(code)); });
      return readAs<std::uint16_t>(array_, first, numbers,
                                   [](unsigned code) { return halves[code]; });
    }
    case Type::Char:
    case Type::Int8: return readAs<std::int8_t>(array_, first, numbers);
    case Type::Int16: return readAs<std::int16_t>(array_, first, numbers);
    case Type::Int32: return readAs<std::int32_t>(array_, first, numbers);
    case Type::Int64: return readAs<std::int64_t>(array_, first, numbers);
    case Type::UInt16: return readAs<std::uint16_t>(array_, first, numbers);
    case Type::UInt32: return readAs<std::uint32_t>(array_, first, numbers);
    case Type::UInt64: return readAs<std::uint64_t>(array_, first, numbers);
    default: return readAs<std::uint8_t>(array_, first, numbers);
  }
}

double Numbers::operator[](std::size_t index) const {
  double number = 0;
  read(index, {&number, 1});
  return number;
}

HostArray sampleOf(const HostArray& array, std::size_t most) {
  const std::size_t size = sizeOf(array.type());
  Sampler sampler(array.size(), most);
  std::vector<std::byte> picked(std::min(array.size(), most) * size);
  std::size_t count = 0;
  array.streamTo([&](std::size_t /*first*/, std::span<const std::byte> piece) {
    sampler.pick(piece.size() / size, [&](std::size_t i) {
      std::memcpy(&picked[count++ * size], &piece[i * size], size);
    });
  });
  HostArray sample(array.type(), {count});
  std::copy_n(picked.begin(), count * size, sample.bytes().begin());
  return sample;
}

Grid unboundedGridOf(const FloatFormat& format) {
  return {format.quantumAt(0), std::ldexp(1, -static_cast<int>(format.fractionBits))};
}

ErrorMeter::ErrorMeter(std::size_t total) : sampler_(total, RoundingErrors::kLargestSample) {
  sample_.reserve(std::min(total, RoundingErrors::kLargestSample));
}

void ErrorMeter::add(std::span<const double> inputs, std::span<const double> results,
                     const Grid& grid) {
  sums_ = addPiece(sums_, histogram_, inputs, results, grid);
  sampler_.pick(inputs.size(), [&](std::size_t i) {
    const double x = inputs[i];
    const double error = results[i] - x;
    if (isMeasured(x, error, grid)) sample_.push_back({x / ulpAt(x, grid), error / ulpAt(x, grid)});
  });
}

RoundingErrors ErrorMeter::errors() && {
  RoundingErrors errors{.maxUlp = sums_.maxUlp,
                        .overflowed = sums_.overflowed,
                        .flushed = sums_.flushed,
                        .histogram = histogram_,
                        .sample = std::move(sample_)};
  for (const std::uint64_t count : histogram_) errors.measured += count;
  const auto count = static_cast<double>(std::max<std::uint64_t>(errors.measured, 1));
  errors.meanUlp = sums_.ulps / count;
  errors.magnitudeBiasUlp = sums_.outwardUlps / count;
  errors.rmsUlp = std::sqrt(sums_.squaredUlps / count);
  errors.rms = std::sqrt(sums_.squares / count);
  if (errors.measured > 1) {
    const double mean = std::min(std::abs(errors.meanUlp), std::abs(errors.magnitudeBiasUlp));
    const double variance = std::max(sums_.squaredUlps / count - mean * mean, 0.0);
    errors.standardErrorUlp = std::sqrt(variance / (count - 1));
  }
  return errors;
}

RoundingErrors measureErrors(const Numbers& inputs, const Numbers& results, const Grid& grid) {
  ErrorMeter meter(inputs.size());
  forEachPiece(inputs, results, [&](std::span<const double> x, std::span<const double> y) {
    meter.add(x, y, grid);
  });
  return std::move(meter).errors();
}

double standardErrorsOff(const Numbers& inputs, const Numbers& results, const Grid& grid,
                         const StochasticRule& rule) {
  // With less variance than this, the sum is too far from normal for standard errors to mean much.
  constexpr double kLeastVariance = 25;
  const double steps = std::ldexp(1, static_cast<int>(rule.randomBits));
  double excess = 0;
  double variance = 0;
  forEachPiece(inputs, results, [&](std::span<const double> x, std::span<const double> y) {
    for (std::size_t i = 0; i < x.size(); ++i) {
      const double size = std::abs(x[i]);
      if (!(size >= rule.smallest && size <= rule.largest)) continue;
      const double ulps = size / ulpAt(size, grid);
      const double chance = cutToWhole((ulps - wholePart(ulps)) * steps, rule.scheme) / steps;
      excess += std::copysign(1, x[i]) * (static_cast<double>(std::abs(y[i]) > size) - chance);
      variance += chance * (1 - chance);
    }
  });
  return variance < kLeastVariance ? 0 : std::abs(excess) / std::sqrt(variance);
}

}  // namespace tilesim
