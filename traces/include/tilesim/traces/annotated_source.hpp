#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "tilesim/model/statistics.hpp"

namespace tilesim {

struct AnnotatedLine {
  std::uint32_t number = 0;
  std::string text;
  std::uint64_t issues = 0;
  std::uint64_t tileCycles = 0;
};

struct AnnotatedFile {
  std::string name;
  std::uint64_t tileCycles = 0;
  /// Those that ran, each with a few of the lines that lead up to it.
  std::vector<AnnotatedLine> lines;
};

/// The text of a source file, if it can be had.
using SourceFinder = std::function<std::optional<std::string>(const std::string& name)>;

/// The costliest file comes first. A line that cannot be found shows as its disassembly.
std::vector<AnnotatedFile> annotateSource(const Profile& profile, const SourceFinder& find);

}  // namespace tilesim
