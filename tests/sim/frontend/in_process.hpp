#pragma once

#include <sstream>
#include <string>
#include <vector>

#include "report/runner.hpp"
#include "run/sweeper.hpp"

// Commands within the caller's process, as Python runs them. Words are parted by single spaces.
namespace tilesim {

class Command {
 public:
  explicit Command(const std::string& text)
      : words_(split(text)), workload_(takeWorkload(words_).value()) {}

  /// Without the host's times, which no two runs share.
  Summary run() const {
    const Arguments arguments(words_, runnerSyntax("run", workload_), caller_);
    Runner runner(arguments, workload_.prepare(arguments), {});
    Summary summary = runner.run({});
    runner.commit();
    summary.seconds = {};
    summary.totalSeconds = 0;
    return summary;
  }

  std::vector<SweepRow> sweep() const {
    const Arguments arguments(words_, sweepSyntax(workload_), caller_);
    std::vector<SweepRow> rows;
    Sweeper(arguments, workload_).run([&](const SweepRow& row) { rows.push_back(row); });
    return rows;
  }

 private:
  static std::vector<std::string> split(const std::string& text) {
    std::vector<std::string> words;
    std::istringstream stream(text);
    for (std::string word; std::getline(stream, word, ' ');) words.push_back(word);
    return words;
  }

  std::vector<std::string> words_;
  Workload workload_;
  mutable Network network_;
  Caller caller_{[](std::string_view /*note*/) {}, network_};
};

inline std::string outputBytes(const Summary& summary) {
  const std::span<const std::byte> bytes = summary.outputs.at(0).array.bytes();
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

}  // namespace tilesim
