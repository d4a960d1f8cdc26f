#pragma once

#include <filesystem>
#include <iosfwd>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "support/input_file.hpp"
#include "support/setting.hpp"
#include "tilesim/model/target.hpp"
#include "tilesim/sim/session.hpp"

namespace tilesim {

/// The key may be in any letter case. The `Error` for a wrong one lists the near ones.
const TargetParameter& findParameter(std::string_view key);

/// The setting is a number, or the name of one of the parameter's choices.
std::uint32_t valueFor(const TargetParameter& parameter, const Setting& setting);

/// A JSON object of the parameters that differ from the default. It may have comments, and
/// {"exchange": {"latency": 9}} means {"exchange.latency": 9}.
Target readTargetFile(const std::filesystem::path& path);

/// Every parameter, as `readTargetFile` takes them.
nlohmann::ordered_json toJson(const Target& target);
std::string targetFileText(const Target& target);

/// The file is JSON: {"format": 1, "tiles": T, "workers": W, "replicas": [{"seeds": [...],
/// "identical": [...], "differing": [...]}, ...]}, where each list is of 32-bit words.
/// Refuses states that are not for a chip of that size.
std::vector<ir::RandomState> readRandomStates(InputFile file, const Target& target);
void writeRandomStates(std::ostream& out, std::span<const ir::RandomState> states,
                       const Target& target);

}  // namespace tilesim
