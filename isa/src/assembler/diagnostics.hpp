#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/core.h>

#include "tilesim/isa/assembler.hpp"

namespace tilesim::assembly {

struct Expansion;

/// Where a statement is written, and how the assembler came to read it.
struct Origin {
  SourceLocation location;
  const Expansion* expansion = nullptr;
};

/// One use of a macro, a loop or an included file.
struct Expansion {
  std::string what;  // "macro 'step'"
  Origin caller;
};

/// An error that does not know its line yet. `Diagnostics::at` makes an `AssemblyError` of it.
class Problem : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

template <typename... Arguments>
[[noreturn]] void fail(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  throw Problem(fmt::format(format, std::forward<Arguments>(arguments)...));
}

/// Owns what origins refer to, and turns them into text.
class Diagnostics {
 public:
  std::uint32_t fileIndex(const std::string& name);
  const std::vector<std::string>& files() const { return files_; }

  const Expansion* record(std::string what, const Origin& caller) {
    return &expansions_.emplace_back(Expansion{std::move(what), caller});
  }

  /// "dropout.S:31"
  std::string describe(SourceLocation location) const;

  AssemblyError error(const Origin& origin, std::string_view message) const;

  /// Runs `action`, and blames `origin` for any `Problem`.
  template <typename Action>
  auto at(const Origin& origin, const Action& action) const {
    try {
      return action();
    } catch (const Problem& problem) {
      throw error(origin, problem.what());
    }
  }

 private:
  std::vector<std::string> files_;
  std::map<std::string, std::uint32_t> fileIndices_;
  std::deque<Expansion> expansions_;
};

/// Picks, from the names that exist, the one that a mistyped name most likely means.
class Suggestion {
 public:
  explicit Suggestion(std::string_view typed);

  void consider(std::string_view name);

  /// "; did you mean 'add'?", or nothing when no name was close.
  std::string text(std::string_view prefix = {}) const;

 private:
  std::string typed_;
  std::string best_;
  unsigned distance_;
};

}  // namespace tilesim::assembly
