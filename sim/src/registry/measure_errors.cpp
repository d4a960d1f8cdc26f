#include "registry/measure_errors.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "tilesim/isa/half.hpp"

namespace tilesim {
namespace {

/// Small enough that the numbers stay in the host's first cache.
constexpr std::size_t kPiece = 1024;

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

double binadeOf(double x) {
  return std::bit_cast<double>(std::bit_cast<std::uint64_t>(x) & 0x7FF0'0000'0000'0000);
}

/// Holds sums in the place of means.
void addPiece(RoundingErrors& total, std::span<const double> inputs,
              std::span<const double> results, const Grid grid) {
  constexpr double kBinsPerUlp = RoundingErrors::kBins / 2.0;
  double sumUlp = 0;
  double squaresUlp = 0;
  double squares = 0;
  double maxUlp = total.maxUlp;
  std::uint64_t flushed = 0;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const double x = inputs[i];
    const double error = results[i] - x;
    if (!(x > grid.overflowBelow && x < grid.overflowAbove && std::isfinite(error))) {
      total.overflowed += std::isfinite(x) ? 1 : 0;
      continue;
    }
    const double ulps = error / std::max(binadeOf(x) * grid.relativeUlp, grid.smallestUlp);
    sumUlp += ulps;
    squaresUlp += ulps * ulps;
    squares += error * error;
    maxUlp = std::max(maxUlp, std::abs(ulps));
    flushed += static_cast<unsigned>(results[i] == 0) & static_cast<unsigned>(x != 0);
    const double bin = std::min(std::max((ulps + 1) * kBinsPerUlp, 0.0), 2 * kBinsPerUlp - 1);
    ++total.histogram[static_cast<unsigned>(bin)];
  }
  total.meanUlp += sumUlp;
  total.rmsUlp += squaresUlp;
  total.rms += squares;
  total.maxUlp = maxUlp;
  total.flushed += flushed;
}

}  // namespace

Numbers::Numbers(const HostArray& array) : array_(array) {
  if (array.type() != Type::Half) return;
  values_ = tabulate(Type::Half,
                     [](std::uint32_t code) { return halfToFloat(static_cast<HalfBits>(code)); });
}

Numbers::Numbers(const HostArray& codes, const std::function<double(std::uint32_t)>& decode)
    : array_(codes), values_(tabulate(codes.type(), decode)) {}

void Numbers::read(std::size_t first, std::span<double> numbers) const {
  if (!values_.empty()) {
    const auto lookUp = [values = values_.data()](unsigned code) { return values[code]; };
    return sizeOf(array_.type()) == 1 ? readAs<std::uint8_t>(array_, first, numbers, lookUp)
                                      : readAs<std::uint16_t>(array_, first, numbers, lookUp);
  }
  switch (array_.type()) {
    case Type::Float: return readAs<float>(array_, first, numbers);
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

RoundingErrors measureErrors(const Numbers& inputs, const Numbers& results, const Grid& grid) {
  RoundingErrors errors;
  std::vector<double> x(kPiece);
  std::vector<double> y(kPiece);
  for (std::size_t first = 0; first < inputs.size(); first += kPiece) {
    x.resize(std::min(kPiece, inputs.size() - first));
    y.resize(x.size());
    inputs.read(first, x);
    results.read(first, y);
    addPiece(errors, x, y, grid);
  }
  for (const std::uint64_t count : errors.histogram) errors.measured += count;
  const auto divisor = static_cast<double>(std::max<std::uint64_t>(errors.measured, 1));
  errors.meanUlp /= divisor;
  errors.rmsUlp = std::sqrt(errors.rmsUlp / divisor);
  errors.rms = std::sqrt(errors.rms / divisor);
  return errors;
}

}  // namespace tilesim
