#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include <nlohmann/json_fwd.hpp>

#include "tilesim/model/target.hpp"

namespace tilesim {

/// The key may be in any letter case. The `Error` for a wrong one lists the near ones.
const TargetParameter& findParameter(std::string_view key);

/// The text is a number, or the name of one of the parameter's choices. Validate afterwards.
void setParameter(Target& target, std::string_view key, std::string_view text);

/// A JSON object of the parameters that differ from the default. It may have comments, and
/// {"exchange": {"latency": 9}} means {"exchange.latency": 9}.
Target readTargetFile(const std::filesystem::path& path);

/// Every parameter, as `readTargetFile` takes them.
nlohmann::ordered_json toJson(const Target& target);
std::string targetFileText(const Target& target);

}  // namespace tilesim
