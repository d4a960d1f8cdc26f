#include "worker.hpp"

#include <numeric>

#include "parallel.hpp"
#include "rounding.hpp"

namespace tilesim::golden {
namespace {

/// Twelve 5-bit fields, summed, centred and scaled.
double gaussianOf(std::uint64_t bits) {
  std::uint64_t sum = 0;
  for (unsigned i = 0; i < 12; ++i) sum += field(bits, 5 * i, 5);
  return (static_cast<double>(sum) - 186) / 32;
}

std::vector<std::size_t> elementsOf(const std::vector<Interval>& intervals) {
  std::vector<std::size_t> elements;
  for (const auto [begin, end] : intervals) {
    const auto added = elements.insert(elements.end(), end - begin, 0);
    std::iota(added, elements.end(), begin);
  }
  return elements;
}

Share shareOf(std::span<const std::size_t> elements, unsigned grainSize, unsigned worker,
              unsigned workers) {
  const std::size_t whole = elements.size() / grainSize;
  Share share((whole + workers - 1 - worker) / workers + 1);
  for (std::size_t i = 0; i + 1 < share.size(); ++i)
    share[i] = elements.subspan((i * workers + worker) * grainSize, grainSize);
  if (whole % workers == worker) share.back() = elements.subspan(whole * grainSize);
  return share;
}

}  // namespace

Lanes Worker::symmetricUniform() {
  const std::uint64_t bits = randomBits();
  const unsigned width = 8 * sizeOf(type_);
  return makeLanes([&](unsigned i) {
    if (i >= lanesOf(type_)) return 0.0;
    const double centre = static_cast<double>(field(bits, i * width, width)) + 0.5;
    const double exact = centre * powerOfTwo(-static_cast<int>(width)) - 0.5;
    return type_ == Type::Float ? toFloat(exact) : roundTo(kHalf, exact);
  });
}

Lanes Worker::gaussian() {
  const Draw low = generator_.draw();
  if (lanesOf(type_) == 2) return {gaussianOf(low.first), gaussianOf(low.second)};
  const Draw high = generator_.draw();
  return {gaussianOf(low.first), gaussianOf(low.second), gaussianOf(high.first),
          gaussianOf(high.second)};
}

Lanes Worker::roundToHalves(const Lanes& lanes) {
  if (!parameters_.stochasticRounding)
    return makeLanes(
        [&](unsigned i) { return narrow(kHalf, lanes[i], parameters_.nanOnOverflow); });
  const Draw draw = generator_.draw();
  return makeLanes(
      [&](unsigned i) { return narrowStochastically(lanes[i], draw, i, parameters_); });
}

Lanes Worker::convert(double parameter) { return splat(round({toFloat(parameter)})[0]); }

void runKernel(Chip& chip, const Layout& layout, const Vertex& vertex, const Kernel& kernel) {
  forEachPart(chip, layout.size(), elementCount(layout), [&](std::size_t tile) {
    const std::vector<std::size_t> elements = elementsOf(layout[tile]);
    if (elements.empty()) return;
    const unsigned workers =
        elements.size() <= vertex.singleWorkerLimit ? 1 : chip.parameters().workers;
    for (unsigned id = 0; id < workers; ++id) {
      Generator& stored = chip.generator(static_cast<unsigned>(tile), id);
      Generator generator = stored;  // Its neighbours in memory are other threads'.
      Worker worker(vertex.type, chip.parameters(), generator);
      kernel(worker, shareOf(elements, vertex.grainSize, id, workers));
      stored = generator;
    }
  });
}

}  // namespace tilesim::golden
