#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "tilesim/sim/checker.hpp"

namespace tilesim {

/// Findings that a user has chosen to leave out.
struct IgnoredFinding {
  /// "write-race", "write-race@k.S" or "write-race@k.S:12", in any letter case up to the '@'.
  explicit IgnoredFinding(std::string_view typed);

  /// The file may be given without its directories. Either line of a race will do.
  bool covers(const Finding& finding) const;

  std::string text;
  Finding::Kind kind;
  std::string file;  // Empty for any.
  std::optional<std::uint64_t> line;
};

bool isIgnored(const Finding& finding, std::span<const IgnoredFinding> ignored);

/// A failed exit or an early sync, which are reported even without the checker.
bool isBadEnding(Finding::Kind kind);

}  // namespace tilesim
