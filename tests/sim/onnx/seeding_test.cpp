// Are the streams that should be independent so? Models are among the ways to ask for several.

#include <cmath>
#include <numeric>

#include "sim/onnx/model_files.hpp"

namespace tilesim {
namespace {

using testing::HasSubstr;
using Floats = std::vector<float>;

constexpr std::size_t kElements = 65'536;

class Seeding : public ModelFiles {
 protected:
  template <typename T = float>
  std::vector<T> resultOf(const std::string& job) const {
    outputOf("run " + job + " --out y.npy");
    return elementsOf<T>("y.npy");
  }

  Floats masksOf(const std::string& flags) const {
    return resultOf(fmt::format("dropout --shape {} {}", kElements, flags));
  }

  /// Two nodes' masks, one after the other.
  Floats modelMasksOf(const std::string& flags) const {
    save(input("x", kFloat, {std::to_string(kElements)}) + node("Dropout", {"x"}, {"a"}) +
             node("Dropout", {"x"}, {"b"}) + outputs({"a", "b"}),
         6);
    outputOf(fmt::format("run fill --value 1 --shape {} --out x.npy", kElements));
    outputOf("run m.onnx --in x.npy --out a=a.npy --out b=b.npy " + flags);
    Floats masks = elementsOf<float>("a.npy");
    std::ranges::copy(elementsOf<float>("b.npy"), std::back_inserter(masks));
    return masks;
  }

  std::string notesOf(const std::string& job) const {
    const Outcome outcome = tilesim("run " + job);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return outcome.err;
  }
};

/// Of all pairs of the masks, the most standard deviations by which one does not differ in half of
/// its places.
double worstPair(const std::vector<Floats>& results) {
  std::vector<const float*> masks;
  for (const Floats& result : results) {
    for (std::size_t i = 0; i < result.size(); i += kElements) masks.push_back(&result[i]);
  }
  EXPECT_GT(masks.size(), 1);
  double worst = 0;
  for (std::size_t a = 0; a < masks.size(); ++a) {
    for (std::size_t b = 0; b < a; ++b) {
      const double differing = std::inner_product(masks[a], masks[a] + kElements, masks[b], 0,
                                                  std::plus(), std::not_equal_to());
      worst = std::max(worst, std::abs(2 * differing - kElements) / std::sqrt(kElements));
    }
  }
  return worst;
}

TEST_F(Seeding, MixedMasksOfReplicasSeedsAndModifiersAreIndependent) {
  EXPECT_GT(worstPair({masksOf("--replicas 2 --seed 42")}), 50);
  EXPECT_LT(worstPair({masksOf("--seeding mixed --replicas 3 --seed 42 --verify"),
                       masksOf("--seeding mixed --replicas 2 --seed 43"),
                       masksOf("--seeding mixed --seed 42 --modifier 1"),
                       masksOf("--seeding mixed --seed 0x10000002A")}),
            5);
}

TEST_F(Seeding, MixedMasksOfNodesPassesAndSeedsAreIndependent) {
  EXPECT_LT(worstPair({modelMasksOf("--seeding mixed --replicas 2 --seed 2 --verify"),
                       modelMasksOf("--seeding mixed"), modelMasksOf("--seeding mixed --repeat 2"),
                       modelMasksOf("--seeding mixed --seed 1"),
                       modelMasksOf("--seeding mixed --seed 0x100000000")}),
            5);
}

TEST_F(Seeding, AMixedMaskDoesNotDependOnSamplesOfTheSameSeed) {
  Floats isLow = resultOf(fmt::format(
      "uniform --type int32 --min -2147483648 --max 2147483647 --shape {} --seeding mixed",
      kElements));
  for (float& word : isLow) word = (std::bit_cast<std::uint32_t>(word) & 0x8000) == 0 ? 2 : 0;
  EXPECT_LT(worstPair({isLow, masksOf("--seeding mixed")}), 5);
}

TEST_F(Seeding, RoundingSamplesWithTheirOwnSeedIsNotedOrUnbiased) {
  const std::string rounding = "quantise --in x.npy --format e4m3fn --round sr";
  outputOf("run normal --shape 200000 --out x.npy");
  EXPECT_THAT(notesOf(rounding), HasSubstr("--seeding mixed"));
  EXPECT_THAT(notesOf(rounding + " --replicas 2"), HasSubstr("--seeding mixed"));

  outputOf("run normal --shape 200000 --out x.npy --seeding mixed");
  const Json summary = summaryOf("run " + rounding + " --seeding mixed --verify");
  EXPECT_EQ(summary["seeding"], "mixed");
  EXPECT_NEAR(summary["rounding"]["mean_error_ulp"].get<double>(), 0, 0.002);
}

TEST_F(Seeding, BiasThatTheProbabilitiesExplainGetsNoNote) {
  outputOf("run uniform --shape 100000 --min 1 --max 2 --seeding mixed --out x.npy");
  for (const std::string job :
       {"quantise --format e4m3fn --round sr", "quantise --format e5m2 --round sx --random-bits 1",
        "quantise --format e5m2 --round sx --random-bits 2 --sr-scheme nearest-even",
        "quantise --format e5m2 --round sx --noise bernoulli --noise-p 0.9",
        "quantise --format e4m3fn --round sr --replicas 40 --tiles 2",
        "cast --to float16 --stochastic-rounding --set rounding.bits=2",
        ("cast --to float16 --stochastic-rounding --set rounding.bits=1 "
         "--set rounding.scheme=half-step")}) {
    EXPECT_EQ(notesOf(job + " --in x.npy"), "") << job;
  }
}

TEST_F(Seeding, ReplicaZeroGivesWhatOneChipDoes) {
  for (const std::string seeding : {"poplar", "mixed"}) {
    for (const std::string operation :
         {"log-uniform --type float16 --min 1 --max 2", "normal --type float16",
          "cast --values 1.0004 --to float16"}) {
      const std::string job =
          fmt::format("{} --shape 2000 --tiles 3 --stochastic-rounding --verify --seeding {}",
                      operation, seeding);
      const auto alone = resultOf<std::uint16_t>(job);
      for (const char* state : {"managed", "differing"}) {
        auto first = resultOf<std::uint16_t>(job + " --replicas 2 --rng-state " + state);
        first.resize(alone.size());
        EXPECT_EQ(first, alone) << job << ' ' << state;
      }
    }
  }
}

TEST_F(Seeding, MixedManagedStatesKeepWeightsEqualAndResume) {
  saveTrainingStep();
  outputOf("run fill --type float16 --value 1.7 --shape 64 --out w.npy");
  const std::string job = "--in w=w.npy --replicas 2 --stochastic-rounding --seeding mixed ";
  valuesOf(job + "--save-rng s.json --out updated=u.npy");
  const auto updated = elementsOf<std::uint16_t>("u.npy");
  EXPECT_TRUE(std::equal(updated.begin(), updated.begin() + 64, updated.begin() + 64));

  valuesOf(job + "--load-rng s.json --out updated=resumed.npy");
  valuesOf(job + "--repeat 2 --out updated=twice.npy");
  EXPECT_EQ(directory.read("resumed.npy"), directory.read("twice.npy"));
  EXPECT_NE(directory.read("resumed.npy"), directory.read("u.npy"));
}

TEST_F(Seeding, IsAnAxisOfASweepAndCostsCycles) {
  EXPECT_THAT(outputOf("sweep uniform --shape 100 --tiles 1 --vary seeding=poplar,mixed"),
              testing::ContainsRegex("\npoplar,ok.*\nmixed,ok"));
  directory.write("k.S", "go:\n  exitz $mzero\n");
  EXPECT_GT(summaryOf("exec k.S --seeding mixed")["cycles"]["compute"],
            summaryOf("exec k.S")["cycles"]["compute"]);
  expectRefused("run uniform --shape 1 --seeding mixd", "did you mean mixed");
}

TEST_F(Seeding, TheLfsrIsCorrelatedButNotBiased) {
  for (const std::string seeding : {"poplar", "mixed"}) {
    const Floats x =
        resultOf("uniform --shape 1e6 --verify --set generator.kind=lfsr --seeding " + seeding);
    EXPECT_NEAR(std::reduce(x.begin(), x.end(), 0.0) / 1e6, 0.5, 0.003) << seeding;
  }
}

TEST_F(Seeding, AHalfLogUniformIsRoundedWithoutBias) {
  const std::string job = "log-uniform --min 1 --max 2 --shape 1e5 --stochastic-rounding";
  const auto codes = resultOf<std::uint16_t>(job + " --type float16");
  const Floats exact = resultOf(job);
  double ulps = 0;
  for (std::size_t i = 0; i < codes.size(); ++i) ulps += codes[i] - 0x3C00 - (exact[i] - 1) * 1024;
  EXPECT_NEAR(ulps / 1e5, 0, 0.006);
}

TEST_F(Seeding, NoJobDrawsFromAZeroState) {
  for (const std::string operation : {"uniform",
                                      "log-uniform",
                                      "bernoulli",
                                      "normal",
                                      "truncated-normal",
                                      "dropout",
                                      "dropout --keep 1",
                                      "shaped-dropout",
                                      "shaped-dropout --keep 1",
                                      "fill",
                                      "add",
                                      "subtract",
                                      "multiply",
                                      "less",
                                      "exp",
                                      "clamp",
                                      "sum",
                                      "cast --to float32",
                                      "cast --to float16",

                                      "quantise --format e5m2",
                                      "quantise --format e5m2 --round sr"}) {
    for (const char* replicas : {"1", "2"}) {
      const std::string job = "run " + operation + " --type float16 --replicas " + replicas;
      EXPECT_THAT(
          summaryOf(job + " --shape 99 --tiles 2 --stochastic-rounding --check")["findings"],
          testing::IsEmpty())
          << job;
    }
  }
  for (const std::string from : {"--type float32", "--type int8", "--type uint16", "--type bool",
                                 "--type int32", "--type uint8 --from-metadata 0x80"}) {
    const std::string job = "run cast --to float16 --replicas 2 --shape 99 --tiles 2 " + from;
    EXPECT_THAT(summaryOf(job + " --stochastic-rounding --check")["findings"], testing::IsEmpty())
        << job;
  }
}

TEST_F(Seeding, AFileWithAZeroStateIsRefused) {
  directory.write("s.json", R"({"format": 1, "tiles": 1, "workers": 1, "replicas": [
      {"seeds": [0, 0], "identical": [1, 2, 3, 4], "differing": [0, 0, 0, 0]}]})");
  expectRefused("run normal --shape 1 --tiles 1 --set workers=1 --load-rng s.json", "all zeros");
}

TEST_F(Seeding, EachTripOfAnUnrolledLoopHasItsOwnMask) {
  const std::string body = untyped("input", {"i", "go", "sum"}) +
                           node("Dropout", {"ones", "", "yes"}, {"mask"}, integer("seed", 3)) +
                           node("Add", {"sum", "mask"}, {"next"}) + outputs({"go", "next", "mask"});
  save(input("ones", kFloat, {"1000"}) + input("yes", kBool, {}) +
       node("Constant", {}, {"four"}, integer("value_int", 4)) +
       node("Sub", {"ones", "ones"}, {"zeros"}) +
       node("Loop", {"four", "", "zeros"}, {"total", "scan"}, subgraph("body", body)) +
       outputs({"total", "scan"}));
  outputOf("run fill --value 1 --shape 1000 --out ones.npy");
  valuesOf("--in ones=ones.npy --values yes=1 --out total=total.npy");
  const Floats sums = elementsOf<float>("total.npy");
  EXPECT_THAT(std::set(sums.begin(), sums.end()), testing::ElementsAre(0, 2, 4, 6, 8));
}

}  // namespace
}  // namespace tilesim
