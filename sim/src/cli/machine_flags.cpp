#include "cli/machine_flags.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "run/target_file.hpp"
#include "support/names.hpp"
#include "support/parse.hpp"

namespace tilesim {
namespace {

constexpr unsigned kMaxThreads = 1024;

unsigned parseVectorBits(std::string_view text) {
  const std::uint64_t bits = parseUnsigned(text);
  const std::vector<unsigned> widths = vectorWidths();
  if (std::ranges::find(widths, bits) == widths.end()) {
    throw Error(fmt::format("this host has vectors of {} bits, not {}",
                            listOf(namesOf(widths, [](unsigned n) { return std::to_string(n); })),
                            bits));
  }
  return static_cast<unsigned>(bits);
}

}  // namespace

FlagGroup targetFlags() {
  return {"The machine",
          {{"--target", "mk2|FILE.json", "the chip (default mk2); see 'tilesim info target'"},
           {"--set", "KEY=VALUE", "change one of its parameters; may be repeated", true},
           {"--tiles", "N", "the same as --set tiles=N"}}};
}

Target readTarget(const Arguments& arguments, const Target& preset) {
  Target target = preset;
  for (const std::string& name : arguments.values("--target")) {
    if (lowerCase(name) == "mk2") continue;
    if (name.find_first_of("./") == std::string::npos && !std::filesystem::exists(name)) {
      throw Error(fmt::format("unknown target '{}'; expected mk2 or a JSON file", name));
    }
    arguments.inputPaths().add(name);
    target = readTargetFile(name);
  }
  arguments.forEach("--set", [&](std::string_view setting) {
    const std::size_t equals = setting.find('=');
    if (equals == std::string_view::npos)
      throw Error(fmt::format("'{}' is not KEY=VALUE", setting));
    setParameter(target, setting.substr(0, equals), setting.substr(equals + 1));
  });
  const TargetParameter& tiles = findParameter("tiles");
  target.tiles =
      static_cast<std::uint32_t>(arguments.number("--tiles", target.tiles, tiles.min, tiles.max));
  target.validate();
  return target;
}

FlagGroup simulationFlags() {
  return {
      "How to simulate (only --max-cycles can change an outcome)",
      {{"--clocked", "all|0,4-7", "run these tiles as SystemC modules, one clock at a time"},
       {"--no-lockstep", "", "run decoupled tiles one by one, not one in each SIMD lane"},
       {"--vector-bits", "N", "the SIMD width for lock step (default: the widest)"},
       {"--threads", "N", "host threads (default: one for each core)"},
       {"--max-cycles", "N", "halt a tile that computes for this long in one step (default 1e9)"}}};
}

std::optional<unsigned> readThreads(const Arguments& arguments) {
  if (!arguments.has("--threads")) return std::nullopt;
  return static_cast<unsigned>(arguments.number("--threads", 0, 1, kMaxThreads));
}

SimulationOptions readSimulationOptions(const Arguments& arguments, const Target& target) {
  SimulationOptions options;
  arguments.forEach("--clocked", [&](auto& text) { options.clocked = parseTiles(text, target); });
  arguments.forEach("--vector-bits",
                    [&](auto& text) { options.vectorBits = parseVectorBits(text); });
  options.stop = arguments.caller().stop;
  options.lockStep = !arguments.has("--no-lockstep");
  options.threads = readThreads(arguments).value_or(0);
  options.maxCycles = arguments.number("--max-cycles", options.maxCycles, 1);
  return options;
}

std::vector<TileId> parseTiles(std::string_view text, const Target& target) {
  std::vector<bool> isChosen(target.tiles);
  for (const std::string_view item : splitList(lowerCase(text) == "all" ? "0-" : text)) {
    const auto [first, last] = parseRange(item, target.tiles - 1);
    for (std::uint64_t tile = first; tile <= last; ++tile) isChosen[tile] = true;
  }
  std::vector<TileId> tiles;
  for (unsigned tile = 0; tile < target.tiles; ++tile) {
    if (isChosen[tile]) tiles.push_back(TileId{tile});
  }
  if (tiles.empty()) throw Error("expected 'all', or tiles such as 0,4-7");
  return tiles;
}

}  // namespace tilesim
