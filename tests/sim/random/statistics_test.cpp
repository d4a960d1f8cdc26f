// Pearson's tests on a million samples from the simulator. Each test is also run on a generator
// with a deliberate flaw, which it must catch.

#include <algorithm>
#include <cmath>
#include <functional>
#include <random>

#include "sim/random/pearson.hpp"
#include "sim/random/rig.hpp"
#include "tilesim/isa/half.hpp"

namespace tilesim::test {
namespace {

constexpr std::size_t kSamples = 1 << 20;
constexpr std::size_t kMostOnATile = 1 << 15;
constexpr Target kManyStreams = {.tiles = 32, .workers = 8};

enum class Streams { Seeded, TilesAlike, WorkersAlike, Unrelated };

/// A small chip runs again and again, and its streams go on from where they were.
std::vector<double> millionSamples(const Call& call, Streams streams,
                                   const Target& target = kManyStreams) {
  RandomRig rig(target);
  rig.chip.setSeed({2024});
  std::mt19937_64 random(1);
  for (unsigned tile = 0; tile < target.tiles; ++tile) {
    for (unsigned worker = 0; worker < target.workers; ++worker) {
      golden::Generator& generator = rig.chip.generator(tile, worker);
      if (streams == Streams::TilesAlike) generator = rig.chip.generator(0, worker);
      if (streams == Streams::WorkersAlike) generator = rig.chip.generator(tile, 0);
      if (streams == Streams::Unrelated) generator = {random(), random()};
    }
  }
  const Tensor ones = rig.constant(call.type, {kMostOnATile * target.tiles}, 1);
  const Tensor x = rig.add(call, std::nullopt, ones);
  std::vector<double> samples;
  while (samples.size() < kSamples) {
    const std::vector<double> more = rig.runFor(x);
    samples.insert(samples.end(), more.begin(), more.end());
  }
  return samples;
}

/// A fit that is too good is as suspect as a bad one.
const auto kPlausible = testing::AllOf(testing::Gt(1e-4), testing::Lt(1 - 1e-4));
const auto kRejected = testing::Lt(1e-9);

/// Turns samples into outcomes.
using Tally = std::function<std::vector<double>(std::vector<double>)>;

void checkDistribution(const Call& call, const Distribution& law,
                       const Tally& tally = std::identity()) {
  SCOPED_TRACE(describe(call));
  EXPECT_THAT(goodnessOfFit(tally(millionSamples(call, Streams::Seeded)), law), kPlausible);
  EXPECT_THAT(goodnessOfFit(tally(millionSamples(call, Streams::TilesAlike)), law), kRejected);
}

/// For an operation that `binOf` should spread evenly over [0, 256).
void checkEven(const Call& call, const std::function<double(double)>& binOf) {
  Distribution law;
  for (int bin = 0; bin < 256; ++bin) law[bin] = 1.0 / 256;
  checkDistribution(call, law, [&](std::vector<double> samples) {
    for (double& sample : samples) sample = std::floor(binOf(sample));
    return samples;
  });
}

TEST(Distributions, UniformFloat) {
  checkEven({Uniform, Float, -3, 5}, [](double x) { return std::min((x + 3) * 32, 255.0); });
}

TEST(Distributions, UniformHalf) {
  const auto rounded = [](double x) { return halfToFloat(nearestHalf(x)); };
  Distribution law;
  for (int draw = 0; draw < 65536; ++draw)
    law[rounded(rounded((draw + 0.5) / 65536 - 0.5) + 0.5)] += 0x1p-16;
  checkDistribution({Uniform, Half, 0, 1}, law);
}

// The bins are the four lowest bits, and the sixteenth of the range.
TEST(Distributions, UniformInteger) {
  for (const double range : {2560.0, 0x3p22, 0x3p30, 0x1p32}) {
    checkEven({Uniform, Int32, -range / 2, range / 2 - 1}, [&](double x) {
      const double index = x + range / 2;
      return 16 * std::floor(16 * index / range) + std::fmod(index, 16);
    });
  }
}

TEST(Distributions, LogUniform) {
  checkEven({LogUniform, Float, 1, 65536, 10},
            [](double x) { return std::min(16 * std::log2(x), 255.0); });
  Distribution law;
  for (int k = 3; k <= 500; ++k) law[k] = std::log((k + 1.0) / k) / std::log(501.0 / 3);
  checkDistribution({LogUniform, Int32, 3, 500}, law);
}

// The outcomes are the sums of 64 neighbours, so that a dependence between lanes shows too.
TEST(Distributions, BernoulliAndDropout) {
  constexpr int kBlock = 64;
  const Distribution law = binomialDistribution(kBlock, 19660.0 / 65536);
  const auto sums = [](const std::vector<double>& samples) {
    std::vector<double> blocks(samples.size() / kBlock);
    for (std::size_t i = 0; i < samples.size(); ++i) blocks[i / kBlock] += samples[i];
    return blocks;
  };
  for (const Type type : {Float, Half}) {
    for (const Op op : {Bernoulli, Dropout}) checkDistribution({op, type, 0.3, 1}, law, sums);
  }
  checkDistribution({Bernoulli, Int32, 0.3}, law, sums);
}

/// Of 1 + 2g, where 32g + 186 is the sum of twelve 5-bit numbers.
Distribution gaussianDistribution() {
  Distribution law = {{1 - 186.0 / 16, 1}};
  for (int term = 0; term < 12; ++term) {
    Distribution wider;
    for (const auto& [value, probability] : law) {
      for (int bits = 0; bits < 32; ++bits) wider[value + bits / 16.0] += probability / 32;
    }
    law = wider;
  }
  return law;
}

TEST(Distributions, Normal) {
  for (const Type type : {Float, Half})
    checkDistribution({Normal, type, 1, 2}, gaussianDistribution());
}

TEST(Distributions, TruncatedNormal) {
  for (const auto& [alpha, attempts] : {std::pair(0.5, 21), std::pair(2.0, 4)}) {
    Distribution law = gaussianDistribution();
    std::erase_if(law, [bound = 2 * alpha](auto row) { return std::abs(row.first - 1) > bound; });
    double accepted = 0;
    for (const auto& row : law) accepted += row.second;
    const double unsettled = std::pow(1 - accepted, attempts);
    for (auto& row : law) row.second *= (1 - unsettled) / accepted;
    law[1] += unsettled;
    for (const Type type : {Float, Half})
      checkDistribution({TruncatedNormal, type, 1, 2, alpha}, law);
  }
}

const Call kRawWords = {Uniform, Int32, -0x1p31, 0x1p31 - 1};

void checkIndependence(std::size_t distance, const std::vector<double>& words,
                       const std::vector<double>& flawed) {
  for (const unsigned shift : {0U, 12U, 16U, 28U}) {
    EXPECT_THAT(independence(words, distance, shift), kPlausible) << "from bit " << shift;
    EXPECT_THAT(independence(flawed, distance, shift), kRejected) << "from bit " << shift;
  }
}

/// The weak generator makes each word at that distance by one congruential step.
void checkWithinAStream(std::size_t distance) {
  const std::vector<double> words = millionSamples(kRawWords, Streams::Seeded);
  std::vector<double> flawed = words;
  for (std::size_t i = 0; i < words.size(); ++i) {
    if ((i & distance) != 0) flawed[i] = std::fmod(5 * words[i - distance] + 1, 0x1p32);
  }
  checkIndependence(distance, words, flawed);
}

TEST(Independence, Lanes) { checkWithinAStream(1); }

TEST(Independence, SuccessiveDraws) { checkWithinAStream(std::size_t{2} * kManyStreams.workers); }

TEST(Independence, TwoWorkers) {
  checkIndependence(2, millionSamples(kRawWords, Streams::Seeded, chipOf(1, 2)),
                    millionSamples(kRawWords, Streams::WorkersAlike, chipOf(1, 2)));
}

TEST(Independence, TwoTiles) {
  checkIndependence(kMostOnATile, millionSamples(kRawWords, Streams::Seeded, chipOf(2, 1)),
                    millionSamples(kRawWords, Streams::TilesAlike, chipOf(2, 1)));
}

// The state's update is linear, so all pairs whose seeds differ in the same bits go on differing
// alike. That is a weakness of Graphcore's seeding, which we keep for the sake of its bits.
TEST(Independence, ManyPairsTogetherNeedUnrelatedStates) {
  const std::vector<double> seeded = millionSamples(kRawWords, Streams::Seeded);
  const std::vector<double> unrelated = millionSamples(kRawWords, Streams::Unrelated);
  for (const std::size_t distance : {std::size_t{2}, kMostOnATile}) {
    EXPECT_THAT(independence(unrelated, distance, 12), kPlausible);
    EXPECT_THAT(independence(seeded, distance, 12), kRejected);
  }
}

}  // namespace
}  // namespace tilesim::test
