#include "worker.hpp"

#include "rounding.hpp"

namespace tilesim::golden {
namespace {

std::uint64_t field(std::uint64_t bits, unsigned lowest, unsigned width) {
  return (bits >> lowest) & ((std::uint64_t{1} << width) - 1);
}

/// Twelve 5-bit fields, summed, centred and scaled.
double gaussianOf(std::uint64_t bits) {
  std::uint64_t sum = 0;
  for (unsigned i = 0; i < 12; ++i) sum += field(bits, 5 * i, 5);
  return (static_cast<double>(sum) - 186) / 32;
}

std::vector<std::size_t> elementsOf(const std::vector<Interval>& intervals) {
  std::vector<std::size_t> elements;
  for (const Interval& interval : intervals) {
    for (std::size_t i = interval.begin; i < interval.end; ++i) elements.push_back(i);
  }
  return elements;
}

std::vector<Share> deal(std::span<const std::size_t> elements, unsigned grainSize,
                        unsigned workers) {
  std::vector<Share> shares(workers);
  const std::size_t whole = elements.size() / grainSize;
  for (std::size_t j = 0; j < whole; ++j) {
    shares[j % workers].push_back(elements.subspan(j * grainSize, grainSize));
  }
  for (Share& share : shares) share.emplace_back();
  shares[whole % workers].back() = elements.subspan(whole * grainSize);
  return shares;
}

}  // namespace

Lanes load(const Array& array, Grain grain) {
  Lanes lanes{};
  for (std::size_t i = 0; i < grain.size(); ++i) lanes[i] = array.value(grain[i]);
  return lanes;
}

void store(Array& array, Grain grain, const Lanes& lanes) {
  for (std::size_t i = 0; i < grain.size(); ++i) array.setValue(grain[i], lanes[i]);
}

std::uint64_t Worker::randomBits() { return generator_.draw().first; }

Lanes Worker::symmetricUniform() {
  const std::uint64_t bits = randomBits();
  const unsigned width = 8 * sizeOf(type_);
  Lanes lanes{};
  for (unsigned i = 0; i < lanesOf(type_); ++i) {
    const double centre = static_cast<double>(field(bits, i * width, width)) + 0.5;
    lanes[i] = roundTo(formatOf(type_), std::ldexp(centre, -static_cast<int>(width)) - 0.5);
  }
  return lanes;
}

Lanes Worker::gaussian() {
  Lanes lanes{};
  for (unsigned i = 0; i < lanesOf(type_); i += 2) {
    const Draw draw = generator_.draw();
    lanes[i] = gaussianOf(draw.first);
    lanes[i + 1] = gaussianOf(draw.second);
  }
  return lanes;
}

Lanes Worker::mask(Lanes lanes, std::uint32_t threshold) {
  const std::uint64_t bits = randomBits();
  const unsigned coarseness = 1U << (16 - parameters_.maskBits);
  for (unsigned i = 0; i < lanesOf(type_); ++i) {
    if (field(bits, i * 8 * sizeOf(type_), 16) / coarseness >= threshold / coarseness) lanes[i] = 0;
  }
  return lanes;
}

Lanes Worker::round(Lanes lanes) {
  if (type_ == Type::Float) {
    for (double& lane : lanes) lane = toFloat(lane);
  } else if (parameters_.stochasticRounding) {
    const Draw draw = generator_.draw();
    for (unsigned i = 0; i < lanes.size(); ++i) {
      lanes[i] = narrowStochastically(lanes[i], draw, i, parameters_);
    }
  } else {
    for (double& lane : lanes) lane = narrow(kHalf, lane, parameters_.nanOnOverflow);
  }
  return lanes;
}

Lanes Worker::convert(double parameter) { return splat(round({toFloat(parameter)})[0]); }

void run(Chip& chip, const Layout& layout, const Vertex& vertex, const Kernel& kernel) {
  for (unsigned tile = 0; tile < layout.size(); ++tile) {
    const std::vector<std::size_t> elements = elementsOf(layout[tile]);
    if (elements.empty()) continue;
    const unsigned workers =
        elements.size() <= vertex.singleWorkerLimit ? 1 : chip.parameters().workers;
    const std::vector<Share> shares = deal(elements, vertex.grainSize, workers);
    for (unsigned id = 0; id < workers; ++id) {
      Worker worker(vertex.type, chip.parameters(), chip.generator(tile, id));
      kernel(worker, shares[id]);
    }
  }
}

}  // namespace tilesim::golden
