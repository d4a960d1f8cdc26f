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

/// An operation that rounds nothing: `function` gives a value of the result's type.
Array combineExactly(const Chip& chip, Type type, const Array& x, const Array& y, auto function) {
  Array result(type, commonShape(x.shape(), y.shape()));
  const Array left = broadcast(chip, x, result.shape());
  const Array right = broadcast(chip, y, result.shape());
  forEachElement(chip, result.size(), [&](std::size_t i) {
    result.setValue(i, static_cast<double>(function(left.value(i), right.value(i))));
  });
  return result;
}

/// One of the chip's elementary functions, which `exact` works out in the type that it is given.
Array evaluate(const Chip& chip, const Array& x, auto exact) {
  const bool nanOnOverflow = chip.parameters().nanOnOverflow;
  Array result(x.type(), x.shape());
  forEachElement(chip, x.size(), [&](std::size_t i) {
    const double argument = x.value(i);
    if (x.type() == Type::Float) {
      // The hardest float to round needs 53 correct bits, more than a double's functions promise.
      result.setValue(i, toFloat(exact(static_cast<long double>(argument))));
    } else if (std::isinf(argument)) {
      result.setValue(i, kNan);
    } else {
      // An infinite result counts as an overflow.
      result.setValue(i, narrow(kHalf, std::clamp(exact(argument), -1e6, 1e6), nanOnOverflow));
    }
  });
  return result;
}

double clampOne(double x, double low, double high) {
  if (std::isnan(x) || std::isnan(low) || std::isnan(high)) return kNan;
  if (x > high) return high;
  return larger(x, low);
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

Array divide(Chip& chip, const Layout& layout, const Array& x, const Array& y) {
  return combine(chip, layout, x, y, std::divides{});
}

Array quotient(const Chip& chip, const Array& x, const Array& y) {
  return combineExactly(chip, x.type(), x, y,
                        [](double a, double b) { return b == 0 ? 0 : std::trunc(a / b); });
}

Array maximum(const Chip& chip, const Array& x, const Array& y) {
  return combineExactly(chip, x.type(), x, y, larger);
}

Array minimum(const Chip& chip, const Array& x, const Array& y) {
  return combineExactly(chip, x.type(), x, y, [](double a, double b) { return -larger(-a, -b); });
}

Array equal(const Chip& chip, const Array& x, const Array& y) {
  return combineExactly(chip, Type::Bool, x, y, std::equal_to{});
}

Array less(const Chip& chip, const Array& x, const Array& y) {
  return combineExactly(chip, Type::Bool, x, y, std::less{});
}

Array less(const Array& x, const Array& y) { return less(Chip({.tiles = 0}), x, y); }

Array transpose(const Chip& chip, const Array& x, const std::vector<unsigned>& axes) {
  Shape strides(axes.size(), 1);
  for (std::size_t axis = axes.size(); axis-- > 1;)
    strides[axis - 1] = strides[axis] * x.shape()[axis];
  Shape shape;
  for (const unsigned axis : axes) shape.push_back(x.shape()[axis]);
  Array result(x.type(), shape, x.metadata());
  forEachElement(chip, result.size(), [&](std::size_t index) {
    std::size_t source = 0;
    std::size_t rest = index;
    for (std::size_t axis = axes.size(); axis-- > 0; rest /= shape[axis])
      source += rest % shape[axis] * strides[axes[axis]];
    result.setBits(index, x.bits(source));
  });
  return result;
}

Array negate(const Chip& chip, const Array& x) {
  const std::uint64_t signBit = std::uint64_t{1} << (8 * sizeOf(x.type()) - 1);
  Array result(x.type(), x.shape());
  forEachElement(chip, x.size(), [&](std::size_t i) {
    result.setBits(i, isReal(x.type()) ? x.bits(i) ^ signBit : -x.bits(i));
  });
  return result;
}

Array relu(const Chip& chip, const Array& x) { return maximum(chip, x, Array(x.type(), {})); }

Array exp(const Chip& chip, const Array& x) {
  return evaluate(chip, x, [](auto power) { return std::exp(power); });
}

Array log(const Chip& chip, const Array& x) {
  return evaluate(chip, x, [](auto number) { return std::log(number); });
}

Array sigmoid(const Chip& chip, const Array& x) {
  return evaluate(chip, x, [isFloat = x.type() == Type::Float]<typename Real>(Real z) -> Real {
    if (!isFloat || !(std::abs(z) < 1)) return 1 / (1 + std::exp(-z));
    // Adding 1/2 would lose what breaks a tie, so the rest is first rounded to the floats there.
    const Real spacing = z < 0 ? 0x1p-25 : 0x1p-24;
    return 0.5 + std::rint(std::tanh(z / 2) / 2 / spacing) * spacing;
  });
}

Array tanh(const Chip& chip, const Array& x) {
  return evaluate(chip, x, [](auto z) { return std::tanh(z); });
}

Array sqrt(Chip& chip, const Layout& layout, const Array& x) {
  return combine(chip, layout, x, x, [](auto square, auto) {
    return static_cast<decltype(square)>(std::sqrt(square));
  });
}

Array where(const Chip& chip, const Array& condition, const Array& x, const Array& y) {
  const Shape shape = commonShape(condition.shape(), commonShape(x.shape(), y.shape()));
  Array result = broadcast(chip, y, shape);
  const Array isChosen = broadcast(chip, condition, shape);
  const Array chosen = broadcast(chip, x, shape);
  forEachElement(chip, result.size(), [&](std::size_t i) {
    if (isChosen.bits(i) != 0) result.setBits(i, chosen.bits(i));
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
