#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "ops/argument_checks.hpp"
#include "ops/random/kernel.hpp"
#include "tilesim/isa/default_float_mode.hpp"
#include "tilesim/model/ids.hpp"
#include "tilesim/sim/random.hpp"

namespace tilesim {
namespace {

void checkNormal(const ArgumentChecks& check, Type type, double mean, double stddev) {
  check.requireType("type", type, {Type::Float, Type::Half});
  // Both reach the tile as floats.
  check.require(std::isfinite(nearestIn(Type::Float, mean)), "mean", mean, "be a finite float32");
  check.require(std::isfinite(nearestIn(Type::Float, stddev)), "stddev", stddev,
                "be a finite float32");
  check.require(stddev >= 0, "stddev", stddev, "be at least 0");
}

/// The Gaussians are multiples of 1/32 below 6, so this accepts the same ones, and is exact in
/// half.
double boundOf(double alpha) { return std::floor(std::min(alpha, 6.0) * 32) / 32; }

/// So many that a true normal would fail them all less than once in 10^4.
std::uint32_t retriesOf(double alpha) {
  constexpr std::uint32_t kMost = std::numeric_limits<std::uint32_t>::max();
  const double digitsGained = -std::log10(std::erfc(alpha / std::numbers::sqrt2));
  if (digitsGained * kMost <= 4) return kMost;
  return std::max(1U, static_cast<std::uint32_t>(std::ceil(4 / digitsGained)));
}

/// Where each worker starts and stops: see truncated_normal.S.
std::vector<FieldSetting> extentsOf(Type type, std::size_t elements) {
  constexpr std::int64_t kGrainBytes = 8;
  const std::size_t leftover = elements % (kGrainBytes / sizeOf(type));
  const auto wholeBytes = static_cast<std::int64_t>((elements - leftover) * sizeOf(type));
  const std::int64_t end = leftover == 0 ? wholeBytes - kGrainBytes / 2 : wholeBytes;
  std::vector<std::int32_t> starts(kMaxWorkers);
  for (unsigned worker = 0; worker < kMaxWorkers; ++worker) {
    starts[worker] = static_cast<std::int32_t>(worker * kGrainBytes - end);
  }
  return {{"starts", starts}, {"end", static_cast<std::uint32_t>(end)}, {"leftover", leftover}};
}

}  // namespace

Tensor normal(Graph& graph, const Tensor* seed, std::uint32_t seedModifier, const Tensor& reference,
              Type type, double mean, double stddev, program::Sequence& program,
              const std::string& name) {
  const DefaultFloatMode hostMode;
  checkNormal(ArgumentChecks("normal", graph, seed, reference), type, mean, stddev);
  const RandomKernel kernel{codeletName("Normal", type), {{"scale", stddev}, {"centre", mean}}};
  return generate(graph, {seed, seedModifier}, kernel, reference, type, program, name);
}

Tensor truncatedNormal(Graph& graph, const Tensor* seed, std::uint32_t seedModifier,
                       const Tensor& reference, Type type, double mean, double stddev, double alpha,
                       program::Sequence& program, const std::string& name) {
  const DefaultFloatMode hostMode;
  const ArgumentChecks check("truncatedNormal", graph, seed, reference);
  checkNormal(check, type, mean, stddev);
  check.requireFinite("alpha", alpha);
  check.require(alpha > 0, "alpha", alpha, "be positive");
  const RandomKernel kernel{
      .codelet = codeletName("TruncatedNormal", type),
      .settings = {{"stddev", stddev},
                   {"mean", mean},
                   {"bound", boundOf(alpha)},
                   {"retries", retriesOf(alpha)}},
      .settingsFor = [type](std::size_t elements) { return extentsOf(type, elements); }};
  return generate(graph, {seed, seedModifier}, kernel, reference, type, program, name);
}

}  // namespace tilesim
