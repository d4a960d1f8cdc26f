#include "noise.hpp"

#include <tuple>
#include <utility>

#include "rounding.hpp"

namespace tilesim::golden {
namespace {

using enum Density;

struct Window {
  double low;
  double high;

  double clip(double x) const { return std::clamp(x, low, high); }
  bool holds(double x) const { return low <= x && x <= high; }
  double width() const { return high - low; }
  double centre() const { return (low + high) / 2; }
};

bool isLogit(const Noise& noise) {
  return noise.density == LogitNormal || noise.density == TruncatedLogitNormal;
}

bool isTruncated(const Noise& noise) {
  return noise.density == TruncatedNormal || noise.density == TruncatedLaplace ||
         noise.density == TruncatedLogistic || noise.density == TruncatedLogitNormal;
}

double sigmoid(double z) { return 1 / (1 + std::exp(-z)); }

/// The Laplace distribution function, less a half.
double centredLaplace(double z) { return std::copysign(-std::expm1(-std::abs(z)) / 2, z); }

Window boundsOf(const Noise& noise) {
  const double middle = noise.density == Uniform || isLogit(noise) ? 0 : 0.5;
  return {middle + noise.min, middle + noise.max};
}

/// The standard variate that gives the sample h.
double variateOf(const Noise& noise, double h) {
  return ((isLogit(noise) ? std::log(h / (1 - h)) : h - 0.5) - noise.offset) / noise.scale;
}

/// The standard variates that are kept.
Window windowOf(const Noise& noise) {
  if (!isTruncated(noise)) return {-kInfinity, kInfinity};
  if (isLogit(noise)) {
    return {variateOf(noise, noise.min + 1e-10), variateOf(noise, noise.max - 1e-10)};
  }
  return {(noise.min - noise.offset) / noise.scale, (noise.max - noise.offset) / noise.scale};
}

double affine(double x, double scale, double offset) {
  return toFloat(toFloat(x * toFloat(scale)) + toFloat(offset));
}

/// A uniform on the window's image under a distribution function.
double windowed(double symmetric, const Noise& noise, double (*distribution)(double)) {
  const Window window = windowOf(noise);
  const Window image{distribution(window.low), distribution(window.high)};
  return Window{distribution(-kInfinity), distribution(kInfinity)}.clip(
      affine(symmetric, image.width(), image.centre()));
}

double logarithm(double x) { return toFloat(std::log(static_cast<long double>(x))); }

Lanes drawGaussians(Worker& worker, const Window& window) {
  Lanes g = worker.gaussian();
  while (!window.holds(g[0]) || !window.holds(g[1])) {
    const Lanes next = worker.gaussian();
    for (const unsigned lane : {0U, 1U}) {
      if (!window.holds(g[lane])) g[lane] = next[lane];
    }
  }
  return g;
}

/// Shapes the first thing drawn, a symmetric uniform or a Gaussian.
double shape(const Noise& noise, double drawn) {
  if (noise.density == Laplace || noise.density == TruncatedLaplace) {
    const double v = windowed(drawn, noise, centredLaplace);
    return std::copysign(logarithm(toFloat(1 - 2 * std::abs(v))), v);
  }
  if (noise.density == Logistic || noise.density == TruncatedLogistic) {
    const double u = windowed(drawn, noise, sigmoid);
    return logarithm(toFloat(u / toFloat(1 - u)));
  }
  if (!isLogit(noise)) return drawn;
  const long double z = affine(drawn, noise.scale, noise.offset);
  return toFloat(1 / (1 + std::exp(-z)));
}

bool isGaussian(const Noise& noise) {
  return noise.density == Normal || noise.density == TruncatedNormal || isLogit(noise);
}

/// The chip's Gaussian is (s - 186) / 32, where s is a sum of twelve 5-bit integers.
double gaussianChance(const Window& range) {
  std::vector<double> chances = {1};
  for (int term = 0; term < 12; ++term) {
    std::vector<double> next(chances.size() + 31);
    for (std::size_t s = 0; s < chances.size(); ++s) {
      for (std::size_t value = 0; value < 32; ++value) next[s + value] += chances[s] / 32;
    }
    chances = std::move(next);
  }
  double total = 0;
  for (std::size_t s = 0; s < chances.size(); ++s) {
    if (range.holds((static_cast<double>(s) - 186) / 32)) total += chances[s];
  }
  return total;
}

double chanceOf(const Noise& noise, const Window& range) {
  if (isGaussian(noise)) return gaussianChance(range);
  const bool isLaplace = noise.density == Laplace || noise.density == TruncatedLaplace;
  const auto distribution = isLaplace ? centredLaplace : sigmoid;
  return distribution(range.high) - distribution(range.low);
}

}  // namespace

Lanes drawNoise(Worker& worker, const Noise& noise, int bits) {
  const Window bounds = boundsOf(noise);
  double scale = noise.scale;
  double offset = 0.5 + noise.offset;
  if (noise.density == Uniform)
    std::tie(scale, offset) = std::pair(bounds.width(), bounds.centre());
  if (isLogit(noise)) std::tie(scale, offset) = std::pair(1, 0);

  const double steps = std::ldexp(1, bits);
  const Window limits{toFloat(bounds.low * steps), toFloat(bounds.high * steps)};
  Lanes lanes =
      isGaussian(noise) ? drawGaussians(worker, windowOf(noise)) : worker.symmetricUniform();
  for (double& lane : lanes) {
    lane = limits.clip(affine(shape(noise, lane), scale * steps, offset * steps));
  }
  return lanes;
}

double chanceOfAtLeast(const Noise& noise, double threshold) {
  const Window bounds = boundsOf(noise);
  if (threshold <= bounds.low) return 1;
  if (threshold > bounds.high) return 0;
  if (noise.density == Uniform) return (bounds.high - threshold) / bounds.width();
  const Window window = windowOf(noise);
  const Window above{window.clip(variateOf(noise, threshold)), window.high};
  return chanceOf(noise, above) / chanceOf(noise, window);
}

}  // namespace tilesim::golden
