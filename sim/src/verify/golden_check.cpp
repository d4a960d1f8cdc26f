#include "verify/golden_check.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <random>

#include <fmt/format.h>

#include "engine/generator_words.hpp"
#include "support/stop.hpp"

namespace tilesim {
namespace {

/// A new chip is all zeros, but a vertex may count on nothing that it has not set.
void scrambleWorker(const TileView& tile, ContextId worker, std::mt19937_64& noise) {
  tile.setGenerator(worker, {noise(), noise()});
  for (const auto& [first, end] : {std::pair{reg::m(0), reg::kWorkerBase},
                                   {reg::a(0), reg::a(8)},
                                   {reg::accumulator(0), reg::kFpStatus}}) {
    for (Register r = first; r < end; ++r)
      tile.reg(worker, r) = static_cast<std::uint32_t>(noise());
  }
  std::array<std::uint64_t, kWorkerScratchBytes / sizeof(std::uint64_t)> scratch{};
  std::ranges::generate(scratch, std::ref(noise));
  tile.write(tile.reg(worker, reg::kWorkerBase), std::as_bytes(std::span(scratch)));
}

void scrambleWorkers(Engine& engine, const Job& job) {
  std::mt19937_64 noise(job.seed);
  for (unsigned tile = 0; tile < job.target.tiles; ++tile) {
    for (unsigned worker = 0; worker < job.target.workers; ++worker) {
      scrambleWorker(engine.tile(TileId{tile}), workerId(worker), noise);
    }
  }
}

}  // namespace

/// The two models list their algorithms and schemes in the same order.
golden::Parameters goldenParameters(const RunSettings& job) {
  const auto& [generator, rmask, rounding] = job.target.units;
  return {.tiles = job.target.tiles,
          .workers = job.target.workers,
          .stochasticRounding = job.stochasticRounding,
          .nanOnOverflow = job.nanOnOverflow,
          .algorithm = static_cast<golden::Algorithm>(generator.kind),
          .stepsInADraw = generator.steps,
          .maskBits = rmask.bits,
          .roundingBits = rounding.bits,
          .cut = static_cast<golden::Cut>(rounding.scheme),
          .host = {job.simulation.threads, job.simulation.stop, [] { throw Interrupted(); }}};
}

golden::Array toGolden(const HostArray& array) {
  golden::Array copy(toGolden(array.type()), array.shape());
  std::ranges::copy(array.bytes(), copy.bytes().begin());
  return copy;
}

GoldenCheck::GoldenCheck(const Job& job, Engine& engine)
    : job_(job), engine_(engine), chip_(goldenParameters(job)) {
  if (job.verification != Verification::Strict) return;
  scrambleWorkers(engine, job);
  chip_.setHwSeeds(generatorWords(engine, job.target));
}

std::optional<Mismatch> GoldenCheck::compare(const Tensor& tensor, const HostArray& output) {
  const golden::Array expected = runGolden();
  if (toGolden(output.type()) != expected.type() || output.size() != expected.size()) {
    return Mismatch{fmt::format("the output, {} {}, is not of the golden model's type and size",
                                nameOf(output.type()), describeShape(output.shape()))};
  }
  const std::optional<Mismatch> mismatch =
      compareElements(engine_, tensor, output, expected.bytes(), "the golden model");
  return mismatch ? mismatch : compareGenerators();
}

golden::Array GoldenCheck::runGolden() {
  std::vector<golden::Array> inputs;
  inputs.reserve(job_.inputs.size());
  for (const HostArray& input : job_.inputs) inputs.push_back(toGolden(input));
  const golden::Type type = toGolden(job_.type);
  // A result is laid out like a linear tensor of the reference's type.
  const Shape shape = job_.operation->result(job_.options, job_.operandTypes()).shape;
  const auto layout = golden::linearLayout(job_.target.tiles, type, countElements(shape));
  GoldenCall call{chip_, job_.options, inputs, type, job_.shape, layout, std::nullopt};

  const golden::Seed seed = {job_.seed, job_.modifier, job_.seeding == Seeding::Mixed};
  if (job_.passesSeed()) call.seed = seed;
  if (job_.setsSeed()) chip_.setSeed(seed);
  for (std::uint64_t round = 1;; ++round) {
    const std::vector<std::uint32_t> before = chip_.getHwSeeds();
    golden::Array result = job_.operation->golden(call);
    // With the generators back where they were, every further round would be the same.
    if (round >= job_.repeat || chip_.getHwSeeds() == before) return result;
    throwIfSet(job_.simulation.stop);
  }
}

std::optional<Mismatch> GoldenCheck::compareGenerators() const {
  const std::vector<std::uint32_t> actual = generatorWords(engine_, job_.target);
  const std::vector<std::uint32_t> expected = chip_.getHwSeeds();
  const auto [first, count] =
      findDifferences(std::as_bytes(std::span(actual)), std::as_bytes(std::span(expected)),
                      kStateWords * sizeof(std::uint32_t));
  if (count == 0) return std::nullopt;
  return Mismatch{fmt::format(
      "the generator of tile {}, worker {} ends as {:08x}, and the golden model has {:08x}; {} of "
      "{} generators differ",
      first / job_.target.workers, first % job_.target.workers,
      fmt::join(std::span(actual).subspan(first * kStateWords, kStateWords), " "),
      fmt::join(std::span(expected).subspan(first * kStateWords, kStateWords), " "), count,
      actual.size() / kStateWords)};
}

}  // namespace tilesim
