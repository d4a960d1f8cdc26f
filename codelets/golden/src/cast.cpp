#include "format.hpp"
#include "parallel.hpp"
#include "rounding.hpp"
#include "tilesim/golden/elementwise.hpp"
#include "worker.hpp"

namespace tilesim::golden {
namespace {

double realToInteger(double value, Type type) {
  if (std::isnan(value)) return 0;
  const double values = powerOfTwo(static_cast<int>(8 * sizeOf(type)));
  const double lowest = isSigned(type) ? -values / 2 : 0;
  return std::clamp(std::trunc(value), lowest, lowest + values - 1);
}

/// What a cast that never draws makes of one element. Storing an integer wraps it.
double convert(double value, Type from, const Array& to, bool nanOnOverflow) {
  if (to.type() == Type::Bool) return value != 0 ? 1 : 0;
  if (to.type() == Type::Float) return toFloat(value);
  if (isReal(to.type())) return narrow(formatOf(to.type(), to.metadata()), value, nanOnOverflow);
  return isReal(from) ? realToInteger(value, to.type()) : value;
}

Array castToHalf(Chip& chip, const Layout& layout, const Array& source) {
  Vertex vertex{Type::Half};
  if (source.type() == Type::Float) {
    vertex.singleWorkerLimit = std::size_t{chip.parameters().workers} * lanesOf(Type::Float);
  }
  Array result(Type::Half, source.shape());
  run(chip, layout, vertex, [&](Worker& worker, const Share& share) {
    for (const Grain grain : share) {
      Lanes lanes = load(source, grain);
      for (double& lane : lanes) lane = toFloat(lane);
      if (!grain.empty()) store(result, grain, worker.round(lanes));
    }
  });
  return result;
}

std::uint64_t fillBits(const Array& array, long double value, bool nanOnOverflow) {
  if (!isReal(array.type())) {
    return value < 0 ? -static_cast<std::uint64_t>(-value) : static_cast<std::uint64_t>(value);
  }
  const Format format = formatOf(array.type(), array.metadata());
  if (array.type() == Type::Quarter) {
    return format.encode(narrow(format, toFloat(value), nanOnOverflow));
  }
  const double rounded = roundTo(format, value);
  return format.encode(std::abs(rounded) > format.largest() ? rounded * kInfinity : rounded);
}

}  // namespace

Array fill(const Chip& chip, Type type, const Shape& shape, long double value,
           std::uint8_t metadata) {
  Array result(type, shape, metadata);
  const std::uint64_t bits = fillBits(result, value, chip.parameters().nanOnOverflow);
  forEachElement(chip, result.size(), [&](std::size_t i) { result.setBits(i, bits); });
  return result;
}

Array cast(Chip& chip, const Layout& layout, const Array& source, Type type,
           std::uint8_t metadata) {
  const Type from = source.type();
  if (type == Type::Half && from != Type::Half && from != Type::Quarter) {
    return castToHalf(chip, layout, source);
  }
  const bool sameSizedIntegers = !isReal(from) && !isReal(type) && sizeOf(from) == sizeOf(type);
  const bool copy = from == type ? type != Type::Quarter : sameSizedIntegers && type != Type::Bool;
  Array result(type, source.shape(), metadata);
  forEachElement(chip, result.size(), [&](std::size_t i) {
    if (copy) {
      result.setBits(i, source.bits(i));
    } else {
      result.setValue(i, convert(source.value(i), from, result, chip.parameters().nanOnOverflow));
    }
  });
  return result;
}

}  // namespace tilesim::golden
