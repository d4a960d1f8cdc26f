#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "tilesim/codelets/codelet.hpp"
#include "tilesim/model/target.hpp"

namespace tilesim {

/// `.S` files, which go through the system's C preprocessor and are linked together.
struct AssemblyFiles {
  std::vector<std::filesystem::path> paths;
  /// For `#include` and `.include`: after the directory of the file that asks, and before the
  /// built-in headers.
  std::vector<std::filesystem::path> includeDirectories;
  /// Macros for the preprocessor: "NAME" or "NAME=VALUE".
  std::vector<std::string> definitions;
  /// If set, it is given each line of the preprocessor's warnings.
  std::function<void(std::string_view)> onWarning;
  /// If set, it is told of each file that is included, perhaps more than once.
  std::function<void(const std::filesystem::path&)> onInclude = {};
  /// The text of those `paths` that are not on disk.
  std::map<std::filesystem::path, std::string> contents = {};
};

/// Gives a declaration its code, ready for `Graph::addCodelet` on that target.
///
/// `entry` may be a label, or a vertex's C++ name such as "poprand::Uniform<half>". If it is empty,
/// the files must have just one candidate. An empty `name` becomes that of the entry.
Codelet loadCodelet(Codelet declaration, const AssemblyFiles& files, const Target& target);

}  // namespace tilesim
