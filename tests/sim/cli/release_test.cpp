// Holds the command to what version 0.1 accepted, stored and computed.

#include <fstream>
#include <set>
#include <sstream>

#include "sim/cli/command_line.hpp"

namespace tilesim {
namespace {

using testing::HasSubstr;
using testing::IsSupersetOf;

class Release : public CommandLine {
 protected:
  static constexpr std::string_view kFiles = TILESIM_SOURCE "/tests/install/release-0.1/";
  /// With --save-rng and --json, this made the stored states and summary.
  const std::string cast =
      "run cast --to float16 --values 1.3 --shape 8 --stochastic-rounding --target target.json ";
  /// With --trace, this made the three stored traces.
  const std::string uniform =
      "run uniform --shape 2 --tiles 1 --set workers=1 --set sync.cycles=10 ";

  Release() { shell("cp '" + std::string(kFiles) + "'stored/* ."); }

  static std::vector<std::string> linesOf(const std::string& name) {
    std::ifstream file(std::string(kFiles) + name);
    std::vector<std::string> lines;
    for (std::string line; std::getline(file, line);) lines.push_back(line);
    EXPECT_GT(lines.size(), 20U) << name;
    return lines;
  }

  nlohmann::json jsonIn(const std::string& name) const {
    return nlohmann::json::parse(directory.read(name));
  }

  /// The path of every value, with the indices of lists left out.
  static std::set<std::string> keysOf(const nlohmann::json& node, const std::string& path = "") {
    if (!node.is_structured()) return {path};
    std::set<std::string> keys;
    for (const auto& [key, value] : node.items()) {
      keys.merge(keysOf(value, node.is_array() ? path : std::string(path).append("/").append(key)));
    }
    return keys;
  }

  /// Each with its scopes and its width.
  std::set<std::string> signalsIn(const std::string& name) const {
    std::istringstream text(directory.read(name));
    std::set<std::string> signals;
    std::filesystem::path scope;
    for (std::string word, kind, width, code; text >> word && word != "$enddefinitions";) {
      if (word == "$scope" && text >> kind >> word) scope /= word;
      if (word == "$upscope") scope = scope.parent_path();
      if (word == "$var" && text >> kind >> width >> code >> word)
        signals.insert(scope / word / width);
    }
    return signals;
  }
};

TEST_F(Release, EveryFlagIsStillThere) {
  for (const std::string& line : linesOf("flags.txt")) {
    const std::size_t colon = line.find(':');
    const std::string help = outputOf(line.substr(0, colon) + " --help");
    std::istringstream flags(line.substr(colon + 1));
    for (std::string flag; flags >> flag;) {
      EXPECT_NE(help.find("  " + flag + ' '), std::string::npos) << line.substr(0, colon) << flag;
    }
  }
}

TEST_F(Release, SeededJobsGiveTheSameBits) {
  for (const std::string& line : linesOf("seeded.txt")) {
    const std::size_t space = line.find(' ');
    outputOf("run" + line.substr(space) + " --out y.npy");
    EXPECT_THAT(shell("cp -n y.npy x.npy; sha256sum y.npy").out,
                testing::StartsWith(line.substr(0, space)))
        << line;
  }
}

TEST_F(Release, ItsTargetOpensWhole) {
  const nlohmann::json today = summaryOf("info target --target target.json");
  const nlohmann::json stored = jsonIn("target.json");
  for (const auto& [key, value] : stored.items()) EXPECT_EQ(today.at(key), value) << key;
}

TEST_F(Release, ItsGeneratorStatesResume) {
  outputOf(cast + "--seed 5 --repeat 2 --save-rng straight.json");
  outputOf(cast + "--load-rng states.json --save-rng resumed.json");
  EXPECT_EQ(jsonIn("resumed.json"), jsonIn("straight.json"));
}

TEST_F(Release, ItsSummaryOpensAndItsKeysRemain) {
  directory.write("today.json", outputOf(cast + "--seed 5 --save-rng new.json --json"));
  EXPECT_THAT(keysOf(jsonIn("today.json")), IsSupersetOf(keysOf(jsonIn("summary.json"))));
  EXPECT_EQ(jsonIn("today.json")["outputs"], jsonIn("summary.json")["outputs"]);
  const Outcome outcome = tilesim("diff summary.json today.json");
  EXPECT_EQ(outcome.err, "");
  EXPECT_THAT(outcome.out, testing::ContainsRegex("\ncast +compute +[0-9]+ +[0-9]+"));
}

TEST_F(Release, ItsLogOpensAndItsTracesKeepTheirNames) {
  outputOf(uniform + "--trace today.log --trace today.json --trace today.vcd");
  EXPECT_THAT(outputOf("diff --ignore-cycles run.log run.log"), HasSubstr("in all 93 bundles"));
  EXPECT_EQ(tilesim("diff run.log today.log").err, "");
  EXPECT_THAT(keysOf(jsonIn("today.json")), IsSupersetOf(keysOf(jsonIn("timeline.json"))));
  EXPECT_GT(signalsIn("waveform.vcd").size(), 15U);
  EXPECT_THAT(signalsIn("today.vcd"), IsSupersetOf(signalsIn("waveform.vcd")));
}

}  // namespace
}  // namespace tilesim
