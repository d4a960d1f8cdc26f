#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cli/arguments.hpp"
#include "report/summary.hpp"
#include "support/names.hpp"
#include "support/output_file.hpp"

namespace tilesim {

/// A job whose flags and inputs have been read.
struct PreparedJob {
  /// Those that `run` will use.
  std::shared_ptr<RunSettings> settings;
  std::function<Summary()> run;
  /// By their places among the summary's outputs.
  std::map<std::size_t, std::filesystem::path> outputPaths;
  /// Otherwise only rank 0 need run it.
  bool spansRanks = false;
};

/// Something that can be simulated, and the flags that say exactly what.
struct Workload {
  /// What follows the command: an operation, or else the files that the help asks for.
  std::string name;
  std::string operands;
  std::string description;
  std::vector<FlagGroup> flags;
  /// Those that only say where results go, or what they should be.
  std::vector<Flag> resultFlags;
  std::function<PreparedJob(const Arguments&)> prepare;
};

/// "run dropout", with all of its flags but those for results.
Syntax syntaxOf(std::string_view command, const Workload& workload);

Workload operationWorkload(const Operation& operation);
Workload codeletWorkload();
Workload modelWorkload();

/// The workload decides which flags there are, so it is found before they are parsed. It comes
/// first, or else is the first word that names one. An operation's name is removed.
std::optional<Workload> takeWorkload(std::vector<std::string>& words);

/// A workload's own flags, and then those of every job.
std::vector<FlagGroup> withJobFlags(std::vector<FlagGroup> groups);
/// `preset` is the machine before the flags change it.
void readRunSettings(const Arguments& arguments, RunSettings& settings, const Target& preset = {});

/// Reads --out.
std::map<std::size_t, std::filesystem::path> readOutputPaths(const Arguments& arguments,
                                                             const Names& outputs);
void refuseOperands(const Arguments& arguments, std::size_t allowed = 0);

}  // namespace tilesim
