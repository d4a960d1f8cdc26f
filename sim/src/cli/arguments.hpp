#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "support/npy.hpp"
#include "support/output_file.hpp"
#include "tilesim/sim/network.hpp"

namespace tilesim {

using Words = std::span<const std::string>;

struct Flag {
  std::string name;   // With its dashes: "--seed", "-I".
  std::string value;  // What the help calls it. Empty for a switch.
  std::string help;
  bool repeats = false;
};

struct FlagGroup {
  std::string title;
  std::vector<Flag> flags;
};

/// What a command accepts, besides --help.
struct Syntax {
  std::string command;   // "run dropout"
  std::string operands;  // "FILE.S..."
  std::string description;
  std::vector<FlagGroup> groups;
};

std::vector<Flag> flagsOf(const std::vector<FlagGroup>& groups);

std::string helpText(const Syntax& syntax);

bool asksForHelp(Words words);

/// What a front end lends to a command.
struct Caller {
  /// Gets each thing that the user should know, as a line.
  std::function<void(std::string_view)> onNote;
  Network& network;
  const std::atomic<bool>* stop = nullptr;
  /// The contents of files that are not on disk, by name.
  std::map<std::string, std::string_view, std::less<>> memoryFiles;
};

/// A command's words, sorted by flag. The `Error` for a bad value names its flag.
class Arguments {
 public:
  Arguments(Words words, const Syntax& syntax, const Caller& caller);

  const Caller& caller() const { return *caller_; }
  /// The same words, from another caller.
  Arguments lentBy(const Caller& caller) const;

  const std::vector<std::string>& operands() const { return operands_; }

  bool has(std::string_view flag) const { return values_.contains(flag); }

  /// Calls `use` with each value that the flag was given.
  void forEach(std::string_view flag, const std::function<void(const std::string&)>& use) const;

  std::uint64_t number(std::string_view flag, std::uint64_t otherwise, std::uint64_t min = 0,
                       std::uint64_t max = std::numeric_limits<std::uint64_t>::max()) const;

  std::vector<std::string> values(std::string_view flag) const;

  /// As if the user had also typed this, in the place of any value of a flag that takes just one.
  /// A switch takes "on" or "off".
  void amend(const Flag& flag, const std::string& value);

  /// The caller's file of that name, or else the one on disk.
  InputFile open(const std::string& path, FileKind kind = FileKind::Other) const;
  /// The files that have been read for this command, which its outputs must spare.
  InputPaths& inputPaths() const { return *inputPaths_; }
  /// Passes its notes to the caller.
  NpyContents readArray(const std::string& path, const NpyOptions& options = {}) const;

 private:
  const Caller* caller_;
  std::shared_ptr<InputPaths> inputPaths_ = std::make_shared<InputPaths>();
  std::vector<std::string> operands_;
  std::map<std::string, std::vector<std::string>, std::less<>> values_;
};

}  // namespace tilesim
