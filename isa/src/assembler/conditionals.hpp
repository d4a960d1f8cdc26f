#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "assembler/scope.hpp"

namespace tilesim::assembly {

/// The conditionals that are open in one file, macro or loop.
class Conditionals {
 public:
  /// False if `directive`, which is in lower case, is not part of a conditional.
  bool handle(std::string_view directive, std::string_view operands, const Scope& scope);

  bool isSkipping() const { return !open_.empty() && !open_.back().isActive; }

  std::optional<Origin> unclosed() const {
    return open_.empty() ? std::nullopt : std::optional(open_.back().origin);
  }

 private:
  struct Conditional {
    Origin origin;
    bool isActive;
    bool isSettled;  // No later branch can be taken.
    bool hasElse = false;
  };

  std::vector<Conditional> open_;
};

}  // namespace tilesim::assembly
