#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "cli/arguments.hpp"
#include "tilesim/model/simulation_options.hpp"
#include "tilesim/model/target.hpp"

// The flags that several commands share: what to simulate, and how.
namespace tilesim {

FlagGroup targetFlags();
/// `preset` is what "mk2" means to the command.
Target readTarget(const Arguments& arguments, const Target& preset = {});

FlagGroup simulationFlags();
std::optional<unsigned> readThreads(const Arguments& arguments);
SimulationOptions readSimulationOptions(const Arguments& arguments, const Target& target);

/// "all" or "0,4-7". The result rises, and has no tile twice.
std::vector<TileId> parseTiles(std::string_view text, const Target& target);

}  // namespace tilesim
