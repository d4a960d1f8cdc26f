#include <numeric>

#include "sim/onnx/model_files.hpp"

namespace tilesim {
namespace {

class ReplicaFlags : public ModelFiles {
 protected:
  /// Between the two halves of a file.
  int differences(const std::string& file) const {
    const auto all = elementsOf<std::uint16_t>(file);
    const auto middle = all.begin() + std::ssize(all) / 2;
    return std::inner_product(all.begin(), middle, middle, 0, std::plus(), std::not_equal_to());
  }
};

TEST_F(ReplicaFlags, TiesRoundAlikeUnlessTheStatesOrTheInputsDiffer) {
  const std::string cast =
      "run cast --to float16 --stochastic-rounding --tiles 64 --verify --out y.npy ";
  const std::string ties = cast + "--values 1.00048828125 --shape 65536 ";
  outputOf(ties);
  const std::vector<std::uint16_t> alone = elementsOf<std::uint16_t>("y.npy");
  for (const std::string mode : {"managed", "identical", "differing"}) {
    const Json summary = summaryOf((ties + "--replicas 2 --rng-state ").append(mode));
    EXPECT_EQ(summary["outputs"][0]["shape"], Json({2, 65536}));
    EXPECT_EQ(summary["rounding"]["measured"], 2 * 65536);
    EXPECT_NEAR(differences("y.npy"), mode == "differing" ? 32768 : 0,
                mode == "differing" ? 640 : 0);
    EXPECT_TRUE(std::equal(alone.begin(), alone.end(), elementsOf<std::uint16_t>("y.npy").begin()));
  }
  directory.write("x.npy", npyBytes("<f4", "(2, 65536)",
                                    bytesOf(std::vector(2 * std::size_t{65536}, 1.00048828125F))));
  EXPECT_EQ(summaryOf(cast + "--replicas 2 --in-per-replica x.npy")["labels"][0]["label"],
            "DifferingSeeds");
  EXPECT_NEAR(differences("y.npy"), 32768, 640);
}

TEST_F(ReplicaFlags, EachReplicaHasAMaskOfItsOwn) {
  const std::string dropout = "run dropout --shape 30 --modifier 3 --verify --seed ";
  Json expected = summaryOf(dropout + "7")["outputs"][0]["values"];
  const Json second = summaryOf(dropout + "8")["outputs"][0]["values"];
  expected.insert(expected.end(), second.begin(), second.end());
  EXPECT_EQ(summaryOf(dropout + "7 --replicas 2")["outputs"][0]["values"], expected);
}

TEST_F(ReplicaFlags, TheSummaryAndTheReportGiveEachLabelAndWhy) {
  saveTrainingStep();
  const std::string run =
      "run m.onnx --values 0.7 --replicas 2 --tiles 4 --stochastic-rounding --verify --out "
      "updated=w.npy ";
  const std::string text = outputOf(run + "--report r.html --trace t.json");
  EXPECT_EQ(differences("w.npy"), 0);
  EXPECT_THAT(text, testing::ContainsRegex(
                        "\ngradient +multiply +DifferingSeeds +yes +its input 'noise' differs\n"
                        "total +all-reduce +IdenticalSeeds +yes +it joins all the replicas\n"));
  EXPECT_THAT(text, testing::ContainsRegex("\nswap to identical/load +compute +1 "));
  EXPECT_THAT(directory.read("r.html"), testing::HasSubstr("it joins all the replicas"));
  outputOf(run + "--rng-state differing");
  EXPECT_GT(differences("w.npy"), 0);
}

TEST_F(ReplicaFlags, ARunResumedFromAFileContinuesBitForBit) {
  saveTrainingStep();
  const std::string run =
      "run m.onnx --values 0.7 --replicas 2 --tiles 4 --stochastic-rounding --verify ";
  outputOf(run + "--seed 9 --repeat 3 --out updated=whole.npy --save-rng whole.json");
  outputOf(run + "--seed 9 --repeat 2 --save-rng rng.json");
  directory.write("rng.json", "\xEF\xBB\xBF" + directory.read("rng.json") + "\r\n");
  outputOf(run + "--load-rng rng.json --save-rng rng.json --out updated=resumed.npy");
  EXPECT_EQ(directory.read("resumed.npy"), directory.read("whole.npy"));
  EXPECT_EQ(directory.read("rng.json"), directory.read("whole.json"));

  directory.write("new.json", R"({"format": 2})");
  expectRefused(run + "--load-rng new.json", "the format is 2");
  directory.write("short.json", R"({"format": 1, "tiles": 9})");
  expectRefused(run + "--load-rng short.json", "not a file of generator states");
  expectRefused(run + "--load-rng m.onnx", "not a file of generator states");
  expectRefused(run + "--load-rng rng.json --set workers=4", "are for 4 tiles of 6 workers");
  expectRefused("run normal --shape 4 --tiles 4 --load-rng rng.json", "are for 2 replicas");
}

TEST_F(ReplicaFlags, SavingTheStatesCostsNoCyclesAndKeepsAnOperationsSeed) {
  for (const std::string job :
       {"dropout", "cast --to float16 --values 1.0003 --stochastic-rounding"}) {
    const std::string run = "run " + job + " --shape 40 --tiles 4 --verify ";
    const Json plain = summaryOf(run + "--seed 5");
    const Json saving = summaryOf(run + "--seed 5 --save-rng rng.json");
    EXPECT_EQ(saving["cycles"], plain["cycles"]) << job;
    EXPECT_EQ(saving["outputs"], plain["outputs"]) << job;
    EXPECT_EQ(summaryOf(run + "--load-rng rng.json")["outputs"],
              summaryOf(run + "--seed 5 --repeat 2")["outputs"])
        << job;
  }
}

TEST_F(ReplicaFlags, SumsMatchTheGoldenModelAlongAnyAxesOnAnyChip) {
  for (const std::string type : {"float32", "float16", "int32"}) {
    outputOf("run uniform --shape 3,5,1,37 --min -99 --max 99 --out x.npy --type " + type);
    for (const std::string axes : {"0,1,2,3", "-1", "1", "0,3", "2", "[]"}) {
      const std::string sum = "run sum --in x.npy --verify --check --axes '" + axes + "' ";
      outputOf(sum + "--stochastic-rounding");
      outputOf(sum + "--tiles 1 --out one.npy");
      outputOf(sum + "--tiles 7 --out many.npy");
      EXPECT_EQ(directory.read("one.npy"), directory.read("many.npy"));
    }
  }
  EXPECT_EQ(summaryOf("run sum --values 1,2,3,4,5,6 --shape 2,3 --axes 0")["outputs"][0]["values"],
            Json({5, 7, 9}));
  EXPECT_EQ(summaryOf("run sum --shape 2,0 --axes 1 --verify")["outputs"][0]["values"],
            Json({0, 0}));
  expectRefused("run sum --values 1 --axes 0,-1", "-1 is named twice");
}

}  // namespace
}  // namespace tilesim
