#include <bitset>
#include <map>

#include "sim/cli/command_line.hpp"

namespace tilesim {
namespace {

using testing::HasSubstr;

/// What a VCD file says each signal was, by the names "scope.signal".
struct Waves {
  explicit Waves(const std::string& text) {
    std::istringstream words(text);
    std::map<std::string, std::string> names;
    std::vector<std::string> scopes = {""};
    for (std::string word, ignored, code, name; words >> word && word != "$enddefinitions";) {
      if (word == "$upscope") scopes.pop_back();
      if (word == "$scope" && words >> ignored >> name)
        scopes.push_back(scopes.back() + name + '.');
      if (word == "$var" && words >> ignored >> ignored >> code >> name) {
        EXPECT_TRUE(names.emplace(code, scopes.back() + name).second) << code;
      }
    }
    for (std::string word, code; words >> word;) {
      if (word[0] == '$') continue;
      if (word[0] == '#') {
        times.push_back(std::stoull(word.substr(1)));
      } else if (std::string_view("brs").find(word[0]) != std::string_view::npos && words >> code) {
        values[names.at(code)].push_back(word.substr(1));
      } else {
        values[names.at(word.substr(1))].push_back(word.substr(0, 1));
      }
    }
  }

  std::vector<std::uint64_t> times;
  std::map<std::string, std::vector<std::string>> values;
};

class Traces : public CommandLine {
 protected:
  void expectGtkwaveReads(const std::string& file) const {
    if (!isInstalled("vcd2fst")) GTEST_SKIP() << "vcd2fst is not installed";
    const Outcome outcome = shell("vcd2fst " + file + " t.fst && fst2vcd t.fst");
    EXPECT_EQ(outcome.status, 0);
    EXPECT_EQ(outcome.err, "");
    EXPECT_EQ(Waves(outcome.out).times, Waves(directory.read(file)).times);
  }

  const std::string job =
      "run dropout --values 1.3 --shape 1100 --tiles 16 --type float16 --stochastic-rounding ";
};

TEST_F(Traces, ChangeNoResultAndNoCount) {
  const auto plain = summaryOf(job + "--out plain.npy");
  const auto traced = summaryOf(job +
                                "--out traced.npy --trace t.json --trace t.vcd --trace t.log "
                                "--trace-tiles 1,5-7 --report r.html --check");
  for (const char* key : {"steps", "instructions", "accounts"}) EXPECT_EQ(traced[key], plain[key]);
  EXPECT_EQ(directory.read("traced.npy"), directory.read("plain.npy"));
}

TEST_F(Traces, TheWaveformHasTheDrawsOfTheLog) {
  outputOf(job + "--trace t.vcd --trace t.log");
  std::vector<std::uint64_t> logged;
  const std::string log = directory.read("t.log");
  for (std::size_t at = 0; (at = log.find(" draw=", at + 1)) != std::string::npos;) {
    logged.push_back(std::stoull(log.substr(at + 6, 18), nullptr, 16));
  }
  std::vector<std::uint64_t> shown;
  const Waves waves(directory.read("t.vcd"));
  for (const std::string& bits : waves.values.at("chip.tile0.prng.r0")) {
    if (bits.find('1') != std::string::npos) shown.push_back(std::bitset<64>(bits).to_ullong());
  }
  EXPECT_GT(logged.size(), 100);
  EXPECT_EQ(shown, logged);
}

TEST_F(Traces, GtkwaveReadsSixteenTilesWhoseTimesRise) {
  outputOf(job + "--trace t.vcd --trace-tiles all");
  const Waves waves(directory.read("t.vcd"));
  EXPECT_EQ(std::ranges::adjacent_find(waves.times, std::greater_equal()), waves.times.end());
  expectGtkwaveReads("t.vcd");
}

TEST_F(Traces, TheSaveFileNamesSignalsThatExist) {
  outputOf(job + "--trace t.vcd");
  const Waves waves(directory.read("t.vcd"));
  std::ifstream saved(TILESIM_SOURCE "/examples/waveform.gtkw");
  unsigned signals = 0;
  for (std::string line; std::getline(saved, line);) {
    if (std::islower(line[0]) == 0) continue;
    EXPECT_THAT(waves.values, testing::Contains(testing::Key(line.substr(0, line.find('[')))));
    ++signals;
  }
  EXPECT_GT(signals, 10);
}

TEST_F(Traces, AWindowLimitsTheWaveform) {
  outputOf(job + "--trace t.vcd --trace-cycles 350-449 --set clock.mhz=1000");
  const Waves waves(directory.read("t.vcd"));
  EXPECT_GE(waves.times.front(), 350'000);
  EXPECT_LE(waves.times.back(), 450'000);
  EXPECT_GE(waves.times.size(), 200);
}

TEST_F(Traces, AreWholeAfterAFault) {
  directory.write("k.S", "go: urand64 $a0:1\ntrap 1\n");
  EXPECT_EQ(tilesim("exec k.S --trace t.json --trace t.vcd --trace t.log").status, 1);
  EXPECT_THAT(directory.read("t.log"), HasSubstr("# fault"));
  EXPECT_TRUE(nlohmann::json::accept(directory.read("t.json")));
  expectGtkwaveReads("t.vcd");
}

TEST_F(Traces, TheTimelineShowsMessagesAndUtilisation) {
  outputOf("run uniform --shape 96 --tiles 3 --trace t.json");
  std::vector<std::string> messages;
  double busiest = 0;
  const auto timeline = nlohmann::json::parse(directory.read("t.json"));
  for (const auto& event : timeline["traceEvents"]) {
    if (event.value("cat", "") == "message") messages.push_back(event["name"]);
    if (event["ph"] == "C") busiest = std::max(busiest, event["args"]["percent"].get<double>());
  }
  EXPECT_THAT(messages, testing::ElementsAre("8 bytes to 2 tiles", "8 bytes from tile 0",
                                             "8 bytes from tile 0"));
  EXPECT_THAT(busiest, testing::AllOf(testing::Gt(50), testing::Le(100)));
}

}  // namespace
}  // namespace tilesim
