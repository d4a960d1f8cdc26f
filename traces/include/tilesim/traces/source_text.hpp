#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tilesim/isa/program.hpp"
#include "tilesim/traces/annotated_source.hpp"

namespace tilesim {

/// Without a byte-order mark, or spaces at their ends.
std::vector<std::string> sourceLines(std::string_view text);

/// The first line of a bundle, and the last. A half that a macro brings from afar does not count.
std::pair<SourceLocation, SourceLocation> linesOf(const Bundle& bundle);

/// The files of a program, as far as they could be read when this was made.
class SourceText {
 public:
  SourceText(const Program& program, const SourceFinder& find);

  std::size_t lineCount(std::uint32_t file) const { return files_.at(file).size(); }
  /// Its tabs have become spaces.
  std::optional<std::string_view> line(SourceLocation location) const;
  /// Whether its source says all that it does. That of a macro with parameters does not.
  bool spellsOut(const Bundle& bundle) const;
  /// On one line, and without comments; or else its disassembly.
  std::string textOf(const Bundle& bundle) const;

 private:
  std::vector<std::vector<std::string>> files_;
};

}  // namespace tilesim
