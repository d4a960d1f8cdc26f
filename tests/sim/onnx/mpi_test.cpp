#include "sim/onnx/model_files.hpp"

namespace tilesim {
namespace {

class Mpi : public ModelFiles {
 protected:
  void SetUp() override {
    if (TILESIM_HAS_MPI == 0 || !isInstalled("mpirun")) GTEST_SKIP() << "there is no MPI";
  }

  static std::string launcher() {
    return fmt::format(
        "mpirun {}--quiet --oversubscribe --host localhost:4 --mca pml ob1 --mca btl self,tcp "
        "--mca btl_tcp_if_include lo --mca oob_tcp_if_include lo ",
        geteuid() == 0 ? "--allow-run-as-root " : "");
  }

  Outcome onRanks(unsigned ranks, const std::string& arguments) const {
    return shell(fmt::format("{} -n {} '{}' {}", launcher(), ranks, TILESIM_PROGRAM, arguments));
  }
};

TEST_F(Mpi, ReplicasGiveTheSameFilesAndCyclesAsOneProcess) {
  saveTrainingStep();
  for (const auto& [ranks, replicas] : {std::pair(2, 4), {2, 3}, {3, 2}}) {
    const std::string run = fmt::format(
        "run m.onnx --values 0.7 --replicas {} --repeat 2 --tiles 4 --stochastic-rounding --verify "
        "--json "
        "--out gradient=g.npy --out updated=w.npy --trace t.json --save-rng rng.json",
        replicas);
    const auto files = [&] {
      return shell("cat g.npy w.npy t.json rng.json && rm g.npy w.npy t.json rng.json").out;
    };
    Json alone = Json::parse(outputOf(run));
    const std::string filesAlone = files();
    const Outcome outcome = onRanks(ranks, run);
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    Json spread = Json::parse(outcome.out);
    spread["host_seconds"] = alone["host_seconds"];
    EXPECT_EQ(spread, alone);
    EXPECT_TRUE(files() == filesAlone);
  }
}

TEST_F(Mpi, ASweepGivesTheSameRows) {
  const std::string sweep =
      "sweep normal --shape 500 --vary tiles=1..5 --vary replicas=2 --vary stddev=1";
  EXPECT_EQ(onRanks(2, sweep).out, outputOf(sweep));
  EXPECT_EQ(onRanks(3, sweep + " --csv rows.csv").status, 0);
  EXPECT_EQ(directory.read("rows.csv"), outputOf(sweep));
}

TEST_F(Mpi, AFailingRankEndsTheJobWithItsMessage) {
  const std::string run =
      " -n 1 '" TILESIM_PROGRAM "' run exp --replicas 2 --repeat 1e9 --out y.npy ";
  const Outcome outcome = shell(launcher() + run + "--values 1 :" + run + "--in absent.npy");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_EQ(outcome.err, "tilesim: cannot read absent.npy: No such file or directory\n");
  EXPECT_THAT(directory.names(), testing::IsEmpty());
}

TEST_F(ModelFiles, AProcessCanIgnoreItsLauncher) {
  const Outcome outcome = finish(start("run exp --values 0 --replicas 2 --tiles 1 --out y.npy",
                                       "export TILESIM_MPI=off OMPI_COMM_WORLD_SIZE=2;"));
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(elementsOf<float>("y.npy"), std::vector<float>(2, 1));
}

TEST_F(Mpi, RanksThatIgnoreTheLauncherEachSpeak) {
  EXPECT_EQ(shell("TILESIM_MPI=off " + launcher() + "-n 2 '" TILESIM_PROGRAM "' --version").out,
            outputOf("--version") + outputOf("--version"));
}

}  // namespace
}  // namespace tilesim
