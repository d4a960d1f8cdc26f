#pragma once

#include <array>
#include <functional>
#include <span>
#include <vector>

#include "rounding.hpp"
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

/// Written out, so that the lanes stay in the host's registers.
Lanes makeLanes(const auto& lane) { return {lane(0U), lane(1U), lane(2U), lane(3U)}; }

inline Lanes load(const Array& array, Grain grain) {
  return makeLanes([&](unsigned i) { return i < grain.size() ? array.value(grain[i]) : 0; });
}

inline void store(Array& array, Grain grain, const Lanes& lanes) {
  for (unsigned i = 0; i < lanes.size(); ++i) {
    if (i < grain.size()) array.setValue(grain[i], lanes[i]);
  }
}

inline std::uint64_t field(std::uint64_t bits, unsigned lowest, unsigned width) {
  return (bits >> lowest) & ((std::uint64_t{1} << width) - 1);
}

/// One worker computing in one element type. A method draws exactly when the chip does.
class Worker {
 public:
  Worker(Type type, const Parameters& parameters, Generator& generator)
      : type_(type), parameters_(parameters), generator_(generator) {}

  /// 64 random bits, from one draw.
  std::uint64_t randomBits() { return generator_.draw().first; }

  /// Uniform on [-1/2, 1/2] and never zero, from one draw.
  Lanes symmetricUniform();

  /// The chip's nearly normal numbers, from one draw for each two lanes.
  Lanes gaussian();

  /// Clears the lanes whose random field is not below `threshold`, from one draw.
  Lanes mask(const Lanes& lanes, std::uint32_t threshold) {
    const std::uint64_t bits = randomBits();
    const unsigned ignored = 16 - parameters_.maskBits;
    return makeLanes([&](unsigned i) {
      const std::uint64_t random = field(bits, i * 8 * sizeOf(type_) % 64, 16);
      const std::uint64_t isKept = (random >> ignored) < (threshold >> ignored) ? 1 : 0;
      // The host could not predict a branch.
      return std::bit_cast<double>(std::bit_cast<std::uint64_t>(lanes[i]) * isKept);
    });
  }

  /// To float or half. Stochastic rounding to half takes one draw, even when nothing is lost.
  Lanes round(const Lanes& lanes) {
    return type_ == Type::Float ? Lanes{toFloat(lanes[0]), toFloat(lanes[1])}
                                : roundToHalves(lanes);
  }

  /// A scalar parameter that arrives as a float, rounded once and put in every lane.
  Lanes convert(double parameter);

  /// Adds, subtracts or multiplies, and rounds. Doubles hold all products, and sums of halves,
  /// exactly. A sum of floats may be rounded twice, which is harmless at over twice the precision.
  /// An infinite half operand gives infinity or NaN, and so NaN once rounded.
  template <typename Operation>
  Lanes apply(Operation operation, const Lanes& x, const Lanes& y) {
    return round(makeLanes([&](unsigned i) { return operation(x[i], y[i]); }));
  }
  Lanes add(const Lanes& x, const Lanes& y) { return apply(std::plus{}, x, y); }
  Lanes multiply(const Lanes& x, const Lanes& y) { return apply(std::multiplies{}, x, y); }

  /// Stands for a half addition or subtraction that only makes a constant: it may still draw.
  void makeConstant() { round({}); }

 private:
  Lanes roundToHalves(const Lanes& lanes);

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
/// Several tiles run at once.
void runKernel(Chip& chip, const Layout& layout, const Vertex& vertex, const Kernel& kernel);

/// The same, with all that the kernel calls inlined, which halves its time.
void run(Chip& chip, const Layout& layout, const Vertex& vertex, const auto& kernel) {
  runKernel(chip, layout, vertex, [&](Worker& worker, const Share& share) __attribute__((flatten)) {
    kernel(worker, share);
  });
}

}  // namespace tilesim::golden
