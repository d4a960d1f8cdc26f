#pragma once

#include <string>
#include <unordered_map>

#include "tilesim/isa/effects.hpp"
#include "tilesim/isa/type.hpp"
#include "tilesim/traces/source_text.hpp"

namespace tilesim {

/// The parts of the readable log's lines, for one program.
class ReadableIssues {
 public:
  /// The program must outlive it.
  ReadableIssues(const Program& program, const SourceFinder& find)
      : program_(program), source_(program, find) {}

  /// "update.S:12", and the source.
  std::string_view textOf(const Bundle& bundle) { return factsOf(bundle).text; }
  /// Its registers and memory, each after a space.
  std::string describeData(const Bundle& bundle, const Effects& effects);

 private:
  struct Facts {
    std::string text;
    /// Of the $a registers that it writes, and of those that it stores.
    std::array<std::optional<Type>, 16> written;
    std::optional<Type> stored;
  };

  const Facts& factsOf(const Bundle& bundle);
  std::optional<Type> guessType(const Bundle& bundle, Register r, bool isLoaded) const;

  const Program& program_;
  SourceText source_;
  std::unordered_map<Address, Facts> facts_;
};

}  // namespace tilesim
