#include "tilesim/golden/random.hpp"

#include <bitset>
#include <cmath>

#include "seeded.hpp"
#include "tilesim/golden/elementwise.hpp"
#include "tilesim/golden/random_parameters.hpp"
#include "worker.hpp"

// The order of the draws, wasted ones included, is that of Graphcore's kernels.
namespace tilesim::golden {
namespace {

/// The kernel takes a worker, its share and the output.
Array generate(Chip& chip, const std::optional<Seed>& seed, const Layout& layout,
               const Vertex& vertex, const auto& kernel, Purpose purpose = Purpose::Samples) {
  const Seeded seeded(chip, seed, purpose);
  Array output(vertex.type, {elementCount(layout)});
  run(chip, layout, vertex,
      [&](Worker& worker, const Share& share) { kernel(worker, share, output); });
  return output;
}

/// sample * scale + offset, rounded after each step.
template <Lanes (Worker::*Sample)()>
auto scaledSamples(double scale, double offset) {
  return [=](Worker& worker, const Share& share, Array& output) {
    const Lanes scales = worker.convert(scale);
    const Lanes offsets = worker.convert(offset);
    for (const Grain grain : share) {
      const Lanes samples = (worker.*Sample)();
      if (!grain.empty())
        store(output, grain, worker.add(worker.multiply(samples, scales), offsets));
    }
  };
}

double integerAt(const UniformParameters& range, std::uint64_t word) {
  return range.offset + static_cast<double>(word * static_cast<std::uint64_t>(range.scale) >> 32);
}

void rawWords(Worker& worker, const Share& share, Array& output) {
  for (const Grain grain : share) {
    const std::uint64_t bits = worker.randomBits();
    for (std::size_t i = 0; i < grain.size(); ++i) output.setBits(grain[i], bits >> (32 * i));
  }
}

/// Two elements a draw, the high word first.
auto narrowRangeIntegers(const UniformParameters& range) {
  return [=](Worker& worker, const Share& share, Array& output) {
    for (const Grain grain : share) {
      const std::uint64_t bits = worker.randomBits();
      store(output, grain, {integerAt(range, bits >> 32), integerAt(range, bits & 0xFFFFFFFF)});
    }
    worker.randomBits();  // This kernel runs two draws ahead.
  };
}

/// One element a draw, from the low word.
auto wideRangeIntegers(const UniformParameters& range) {
  return [=](Worker& worker, const Share& share, Array& output) {
    for (const Grain grain : share) {
      store(output, grain, {integerAt(range, worker.randomBits() & 0xFFFFFFFF)});
    }
  };
}

/// Deals one worker's Gaussians out to grains, passing over those beyond `alpha`.
class TruncatedGaussians {
 public:
  TruncatedGaussians(Worker& worker, Type type, double alpha)
      : worker_(worker),
        lanes_(lanesOf(type)),
        alpha_(alpha),
        retries_(truncatedNormalRetries(alpha)),
        candidates_(worker.gaussian()) {}

  /// The next grain times `scales`. Lanes past the end of the tensor must settle like any other.
  Lanes nextScaled(const Lanes& scales) {
    Lanes kept{};
    Lanes scaled{};
    std::bitset<4> settled;
    for (std::uint64_t attempt = 0; attempt <= retries_ && settled.count() < lanes_; ++attempt) {
      for (unsigned i = 0; i < lanes_; ++i) {
        if (settled[i] || std::abs(candidates_[i]) > alpha_) continue;
        kept[i] = candidates_[i];
        settled[i] = true;
      }
      scaled = worker_.multiply(kept, scales);  // Every attempt multiplies; the last one counts.
      candidates_ = worker_.gaussian();
    }
    return scaled;
  }

 private:
  Worker& worker_;
  unsigned lanes_;
  double alpha_;
  std::uint32_t retries_;
  Lanes candidates_;  // Always drawn one attempt ahead.
};

}  // namespace

Array uniform(Chip& chip, const std::optional<Seed>& seed, const Layout& layout, Type type,
              double min, double max) {
  const UniformParameters range = uniformParameters(type, min, max);
  if (type != Type::Int32) {
    return generate(chip, seed, layout, {type},
                    scaledSamples<&Worker::symmetricUniform>(range.scale, range.offset));
  }
  if (range.scale == 0x1p32) return generate(chip, seed, layout, {type}, rawWords);
  if (range.scale < 0x1p24) return generate(chip, seed, layout, {type}, narrowRangeIntegers(range));
  return generate(chip, seed, layout, {.type = type, .grainSize = 1}, wideRangeIntegers(range));
}

Array logUniform(Chip& chip, const std::optional<Seed>& seed, const Layout& layout, Type type,
                 double min, double max, double base) {
  const LogUniformParameters range = logUniformParameters(type, min, max, base);
  const auto scalar = [&](double value) { return fill(chip, Type::Float, {}, value); };
  Array logs = uniform(chip, seed, layout, Type::Float, range.logMin, range.logMax);
  if (range.lnBase) logs = multiply(chip, layout, logs, scalar(*range.lnBase));
  return cast(chip, layout, clamp(chip, exp(chip, logs), scalar(range.min), scalar(range.max)),
              type);
}

Array bernoulli(Chip& chip, const std::optional<Seed>& seed, const Layout& layout, Type type,
                double probability) {
  const std::uint32_t threshold = maskThreshold(probability);
  const auto kernel = [&](Worker& worker, const Share& share, Array& output) {
    if (type == Type::Half) worker.makeConstant();
    for (const Grain grain : share) store(output, grain, worker.mask(splat(1), threshold));
  };
  return generate(chip, seed, layout, {type}, kernel, Purpose::Masks);
}

Array normal(Chip& chip, const std::optional<Seed>& seed, const Layout& layout, Type type,
             double mean, double stddev) {
  return generate(chip, seed, layout, {type}, scaledSamples<&Worker::gaussian>(stddev, mean));
}

Array truncatedNormal(Chip& chip, const std::optional<Seed>& seed, const Layout& layout, Type type,
                      double mean, double stddev, double alpha) {
  const auto kernel = [&](Worker& worker, const Share& share, Array& output) {
    if (type == Type::Half) worker.makeConstant();
    const Lanes stddevs = worker.convert(stddev);
    const Lanes means = worker.convert(mean);
    TruncatedGaussians gaussians(worker, type, alpha);
    for (const Grain grain : share) {
      if (!grain.empty()) store(output, grain, worker.add(gaussians.nextScaled(stddevs), means));
    }
  };
  return generate(chip, seed, layout, {type}, kernel);
}

}  // namespace tilesim::golden
