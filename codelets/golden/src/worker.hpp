#pragma once

#include <array>
#include <functional>
#include <span>
#include <vector>

#include "tilesim/golden/array.hpp"
#include "tilesim/golden/chip.hpp"
#include "tilesim/golden/layout.hpp"

namespace tilesim::golden {

/// The indices of the elements that a worker handles at once.
using Grain = std::span<const std::size_t>;

/// The numbers in a grain. Floats use the first two lanes.
using Lanes = std::array<double, 4>;

inline Lanes splat(double value) { return {value, value, value, value}; }

/// A grain is 8 bytes.
inline unsigned lanesOf(Type type) { return 8 / sizeOf(type); }

Lanes load(const Array& array, Grain grain);
void store(Array& array, Grain grain, const Lanes& lanes);

/// One worker computing in one element type. A method draws exactly when the chip does.
class Worker {
 public:
  Worker(Type type, const Parameters& parameters, Generator& generator)
      : type_(type), parameters_(parameters), generator_(generator) {}

  /// 64 random bits, from one draw.
  std::uint64_t randomBits();

  /// Uniform on [-1/2, 1/2] and never zero, from one draw.
  Lanes symmetricUniform();

  /// The chip's nearly normal numbers, from one draw for each two lanes.
  Lanes gaussian();

  /// Clears the lanes whose random field is not below `threshold`, from one draw.
  Lanes mask(Lanes lanes, std::uint32_t threshold);

  /// To float or half. Stochastic rounding to half takes one draw, even when nothing is lost.
  Lanes round(Lanes lanes);

  /// A scalar parameter that arrives as a float, rounded once and put in every lane.
  Lanes convert(double parameter);

  /// Adds, subtracts or multiplies, and rounds. Doubles hold all products, and sums of halves,
  /// exactly. A sum of floats may be rounded twice, which is harmless at over twice the precision.
  /// An infinite half operand gives infinity or NaN, and so NaN once rounded.
  template <typename Operation>
  Lanes apply(Operation operation, Lanes x, const Lanes& y) {
    for (std::size_t i = 0; i < x.size(); ++i) x[i] = operation(x[i], y[i]);
    return round(x);
  }
  Lanes add(const Lanes& x, const Lanes& y) { return apply(std::plus{}, x, y); }
  Lanes multiply(const Lanes& x, const Lanes& y) { return apply(std::multiplies{}, x, y); }

  /// Stands for a half addition or subtraction that only makes a constant: it may still draw.
  void makeConstant() { round({}); }

 private:
  Type type_;
  const Parameters& parameters_;
  Generator& generator_;
};

/// A worker's whole grains in order, then one more with its leftover elements. On all workers of a
/// tile but one at most, that last grain is empty; kernels that draw ahead still draw for it.
using Share = std::vector<Grain>;

using Kernel = std::function<void(Worker&, const Share&)>;

struct Vertex {
  Type type;
  unsigned grainSize = lanesOf(type);
  std::size_t singleWorkerLimit = 0;  // Up to this many elements, worker 0 does a tile alone.
};

/// Runs `kernel` on every worker of every tile that holds elements, dealing grains round-robin.
void run(Chip& chip, const Layout& layout, const Vertex& vertex, const Kernel& kernel);

}  // namespace tilesim::golden
