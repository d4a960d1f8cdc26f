#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cli/commands.hpp"
#include "cli/summary.hpp"
#include "cli/trace_files.hpp"
#include "registry/stopwatch.hpp"

// What `run` and `exec` have in common: most flags, and all that surrounds the simulation.
namespace tilesim::cli {

/// A command's own groups, then the shared ones. `checks` join the group "The run".
std::vector<FlagGroup> withRunFlags(std::vector<FlagGroup> groups, const std::vector<Flag>& checks);

/// `preset` is the machine before the flags change it.
void readRunSettings(const Arguments& arguments, RunSettings& settings, const Target& preset = {});

struct OutputRequest {
  std::string name;
  std::optional<std::filesystem::path> path;
};

class Runner {
 public:
  /// Opens the outputs and traces, so that a bad path is found before the simulation starts.
  Runner(const Arguments& arguments, RunSettings& settings, std::vector<OutputRequest> outputs);

  /// Returns `job()`, which must simulate with the settings.
  template <typename Simulate>
  auto simulate(Simulate job) {
    std::unique_ptr<decltype(job())> result;
    observe([&] { result = std::make_unique<decltype(job())>(job()); });
    return std::move(*result);
  }

  /// Writes the files, then completes and prints the summary. There is an array for each request.
  ExitStatus report(Summary& summary, std::span<const HostArray> arrays,
                    const std::vector<std::string>& notes, const Stopwatch& stopwatch);

 private:
  void observe(const std::function<void()>& job);
  void keepingTraces(const std::function<void()>& action);
  std::vector<OutputFile*> openOutputs();

  const Arguments& arguments_;
  RunSettings& settings_;
  std::vector<OutputRequest> requests_;
  OutputFiles files_;
  std::vector<OutputFile*> outputs_;  // Null for a request with no path.
  TraceFiles traces_;
  std::vector<Finding> findings_;
};

}  // namespace tilesim::cli
