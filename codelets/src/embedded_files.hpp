#pragma once

#include <span>
#include <string_view>

namespace tilesim {

struct EmbeddedFile {
  std::string_view name;
  std::string_view text;
};

/// Everything in codelets/asm and codelets/sdk, named from there. Only the headers have a directory
/// in their names. The build writes the definition.
std::span<const EmbeddedFile> embeddedFiles();

}  // namespace tilesim
