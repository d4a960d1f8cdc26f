// A job whose inputs and outputs fit the chip must run. docs/reference/limits.md has the figures.

#include "sim/onnx/model_files.hpp"

namespace tilesim {
namespace {

class Capacity : public ModelFiles {};

constexpr std::size_t kTiles = 2;
constexpr std::size_t kChipBytes = kTiles * 638'976;

TEST_F(Capacity, InputsAndOutputsMayFillMostOfTheChip) {
  struct Job {
    std::string words;      // With {} for a length.
    std::size_t bytesEach;  // Of the inputs and outputs, for each unit of that length.
    std::size_t percent = 85;
  };
  for (const auto& [words, bytesEach, percent] :
       std::vector<Job>{{"uniform --shape {}", 4},
                        {"normal --type float16 --shape {}", 2},
                        {"truncated-normal --shape {}", 4},
                        {"bernoulli --shape {}", 4},
                        {"fill --value 3 --shape {}", 4},
                        {"log-uniform --base 2 --shape {}", 4},
                        {"log-uniform --type int32 --shape {}", 4},
                        {"log-uniform --type float16 --shape {}", 2},
                        {"dropout --shape {}", 8},
                        {"shaped-dropout --type float16 --values 1.3 --keep 0.7 --shape {}", 4},
                        {"shaped-dropout --shape {},64 --mask-shape 64", 512},
                        {"cast --values 1.3 --to float16 --shape {}", 6},
                        {"quantise --values 1.3 --format e4m3fn --round sr --shape {}", 8},
                        {"quantise --values 1.3 --format e4m3fn --round sr --packed --shape {}", 5},
                        {"unpack --format e4m3fn --type uint8 --shape {}", 5},
                        {"exp --shape {}", 8},
                        {"clamp --shape {}", 16},
                        {"less --shape {}", 9},
                        {"sum --values 1.3 --shape {}", 4},
                        {"sum --values 0.01 --type float16 --shape {}", 2, 82},
                        {"sum --values 1.3 --type float16 --shape {},3 --axes 1", 8},
                        {"sum --values 1.3 --shape {},100 --axes 1", 404},
                        {"sum --values 1.3 --shape 2,{} --axes 0", 12}}) {
    const std::size_t length = (kChipBytes * percent / 100 / bytesEach) | 1;
    outputOf(fmt::format("run {} --tiles {} --stochastic-rounding --verify",
                         fmt::format(fmt::runtime(words), length), kTiles));
  }
  outputOf("run normal --type float16 --shape 2 --out row.npy");
  outputOf(
      fmt::format("run normal --type float16 --shape {},2 --out x.npy", kChipBytes * 85 / 100 / 8));
  outputOf(fmt::format(
      "run add --in x=x.npy --in y=row.npy --tiles {} --stochastic-rounding --verify", kTiles));
}

TEST_F(Capacity, ValuesOfAnySizeReuseMemory) {
  std::string graph;
  Words sums;
  // Each takes up to two thirds of the chip.
  for (const int size : {100'000, 100'001, 210'000, 50'000, 210'002, 7, 209'999}) {
    const std::string name = std::to_string(size);
    graph += node("RandomUniform", {}, {"u" + name}, integers("shape", name)) +
             node("ReduceSum", {"u" + name}, {sums.emplace_back("s" + name)});
  }
  save(graph + outputs(sums));
  outputOf(fmt::format("run m.onnx --tiles {} --verify", kTiles));
}

TEST_F(Capacity, AModelWithTooManyVerticesIsRefusedBeforeTheyTakeMemory) {
  if (finish(start("--version", "ulimit -d 1000000;")).status != 0)
    GTEST_SKIP() << "a sanitiser needs more";
  std::string graph = input("v0", kHalf, {"200000"});
  for (int i = 0; i < 6000; ++i) {
    graph += node("Add", {fmt::format("v{}", i), "v0"}, {fmt::format("v{}", i + 1)});
  }
  save(graph + outputs({"v6000"}));
  expectRefused("run m.onnx --values 1 --threads 1", "at most 8388608 vertices", 2,
                "ulimit -d 1000000;");
}

}  // namespace
}  // namespace tilesim
