#include <functional>

#include "format.hpp"
#include "parallel.hpp"
#include "rounding.hpp"
#include "tilesim/golden/elementwise.hpp"
#include "worker.hpp"

namespace tilesim::golden {
namespace {

Shape padded(Shape shape, std::size_t rank) {
  shape.insert(shape.begin(), rank - shape.size(), 1);
  return shape;
}

Shape commonShape(const Shape& x, const Shape& y) {
  const std::size_t rank = std::max(x.size(), y.size());
  Shape shape = padded(x, rank);
  const Shape other = padded(y, rank);
  for (std::size_t axis = 0; axis < rank; ++axis) {
    if (shape[axis] == 1) shape[axis] = other[axis];
  }
  return shape;
}

Array broadcast(const Chip& chip, const Array& array, const Shape& shape) {
  if (array.shape() == shape) return array;
  const Shape from = padded(array.shape(), shape.size());
  Array result(array.type(), shape);
  forEachElement(chip, result.size(), [&](std::size_t index) {
    std::size_t source = 0;
    std::size_t stride = result.size();
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      stride /= shape[axis];
      source = source * from[axis] + index / stride % from[axis];
    }
    result.setBits(index, array.bits(source));
  });
  return result;
}

/// `operation` is the exact one, on doubles and on integers that wrap.
template <typename Operation>
Array combine(Chip& chip, const Layout& layout, const Array& x, const Array& y,
              Operation operation) {
  Array result(x.type(), commonShape(x.shape(), y.shape()));
  const Array left = broadcast(chip, x, result.shape());
  const Array right = broadcast(chip, y, result.shape());
  if (result.type() == Type::Int32) {
    forEachElement(chip, result.size(), [&](std::size_t i) {
      result.setBits(i, operation(left.bits(i), right.bits(i)));
    });
    return result;
  }
  run(chip, layout, {result.type()}, [&](Worker& worker, const Share& share) {
    for (const Grain grain : share) {
      if (grain.empty()) continue;
      store(result, grain, worker.apply(operation, load(left, grain), load(right, grain)));
    }
  });
  return result;
}

double clampOne(double x, double low, double high) {
  if (std::isnan(x) || std::isnan(low) || std::isnan(high)) return kNan;
  if (x > high) return high;
  if (x == low) return std::signbit(x) ? low : x;  // +0 is larger than -0.
  return std::max(x, low);
}

}  // namespace

Array add(Chip& chip, const Layout& layout, const Array& x, const Array& y) {
  return combine(chip, layout, x, y, std::plus{});
}

Array subtract(Chip& chip, const Layout& layout, const Array& x, const Array& y) {
  return combine(chip, layout, x, y, std::minus{});
}

Array multiply(Chip& chip, const Layout& layout, const Array& x, const Array& y) {
  return combine(chip, layout, x, y, std::multiplies{});
}

Array less(const Chip& chip, const Array& x, const Array& y) {
  Array result(Type::Bool, commonShape(x.shape(), y.shape()));
  const Array left = broadcast(chip, x, result.shape());
  const Array right = broadcast(chip, y, result.shape());
  forEachElement(chip, result.size(),
                 [&](std::size_t i) { result.setBits(i, left.value(i) < right.value(i) ? 1 : 0); });
  return result;
}

Array less(const Array& x, const Array& y) { return less(Chip({.tiles = 0}), x, y); }

Array exp(const Chip& chip, const Array& x) {
  Array result(x.type(), x.shape());
  forEachElement(chip, x.size(), [&](std::size_t i) {
    const double power = x.value(i);
    if (x.type() == Type::Float) {
      // The hardest float to round needs 53 correct bits, more than a double's exp promises.
      result.setValue(i, toFloat(std::exp(static_cast<long double>(power))));
    } else if (std::isinf(power)) {
      result.setValue(i, kNan);
    } else {
      // e^12 already overflows a half; a larger power must not overflow the double too.
      const double exact = std::exp(std::min(power, 12.0));
      result.setValue(i, narrow(kHalf, exact, chip.parameters().nanOnOverflow));
    }
  });
  return result;
}

Array clamp(const Chip& chip, const Array& x, const Array& low, const Array& high) {
  const Shape shape = commonShape(x.shape(), commonShape(low.shape(), high.shape()));
  Array result = broadcast(chip, x, shape);
  const Array lows = broadcast(chip, low, shape);
  const Array highs = broadcast(chip, high, shape);
  forEachElement(chip, result.size(), [&](std::size_t i) {
    result.setValue(i, clampOne(result.value(i), lows.value(i), highs.value(i)));
  });
  return result;
}

Array clamp(const Array& x, const Array& low, const Array& high) {
  return clamp(Chip({.tiles = 0}), x, low, high);
}

}  // namespace tilesim::golden
