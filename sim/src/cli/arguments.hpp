#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "run/request.hpp"

namespace tilesim::cli {

using Words = std::span<const std::string>;

/// What a command accepts, besides --help.
struct Syntax {
  std::string command;   // "run dropout"
  std::string operands;  // "FILE.S..."
  std::string description;
  OptionGroups groups;
};

std::string helpText(const Syntax& syntax);
bool asksForHelp(Words words);

/// A command's words, sorted by option.
class Arguments {
 public:
  Arguments(Words words, const Syntax& syntax);

  const std::vector<std::string>& operands() const { return operands_; }
  /// Options are named without their dashes.
  bool has(std::string_view option) const { return values_.contains(option); }
  std::vector<std::string> values(std::string_view option) const;
  /// Sets the options in the syntax's order, whatever that of the words.
  void fill(Request& request) const;

 private:
  std::vector<RequestOption> options_;
  std::vector<std::string> operands_;
  std::map<std::string, std::vector<std::string>, std::less<>> values_;
};

}  // namespace tilesim::cli
