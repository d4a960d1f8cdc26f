#include "report/profile_summary.hpp"

#include <algorithm>

#include <nlohmann/json.hpp>

#include "report/figures.hpp"
#include "support/input_file.hpp"
#include "support/table.hpp"
#include "tilesim/codelets/builtins.hpp"

namespace tilesim {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::size_t kMaxSourceBytes = std::size_t{16} << 20;

auto fullestTile(const RunStatistics& statistics) {
  return std::ranges::max_element(statistics.tiles, {}, &TileStatistics::bytes);
}

std::uint64_t totalBytes(const RunStatistics& statistics) {
  std::uint64_t bytes = 0;
  for (const TileStatistics& tile : statistics.tiles) bytes += tile.bytes;
  return bytes;
}

std::string causeTable(const Accounts& accounts) {
  Table table("lrr");
  table.add({"cause", "tile-cycles", "share"});
  for (const Cause cause : kCauses) {
    std::string name(nameOf(cause));
    std::ranges::replace(name, '_', ' ');
    table.add({name, grouped(accounts[cause]), percent(accounts[cause], accounts.total())});
  }
  table.add({"total", grouped(accounts.total())});
  return table.text();
}

std::string sourceTable(std::span<const AnnotatedFile> source) {
  std::uint64_t total = 0;
  for (const AnnotatedFile& file : source) total += file.tileCycles;
  Table table("rrrrl");
  table.add({"tile-cycles", "share", "issues", "line"});
  for (const AnnotatedFile& file : source) {
    if (&file != source.data()) table.add({});
    table.add({grouped(file.tileCycles), percent(file.tileCycles, total), "", "", file.name});
    for (const AnnotatedLine& line : file.lines) {
      std::vector<std::string> cells(3);
      if (line.issues != 0) {
        cells = {grouped(line.tileCycles), percent(line.tileCycles, total), grouped(line.issues)};
      }
      std::string text = line.text;
      std::ranges::replace(text, '\t', ' ');
      cells.insert(cells.end(), {std::to_string(line.number), text});
      table.add(cells);
    }
  }
  return table.text();
}

Json fileAsJson(const AnnotatedFile& file) {
  Json lines = Json::array();
  for (const AnnotatedLine& line : file.lines) {
    lines.push_back({{"line", line.number},
                     {"text", line.text},
                     {"issues", line.issues},
                     {"tile_cycles", line.tileCycles}});
  }
  return {{"name", file.name}, {"tile_cycles", file.tileCycles}, {"lines", lines}};
}

}  // namespace

std::vector<AnnotatedFile> annotateFiles(const RunStatistics& statistics,
                                         const std::vector<std::filesystem::path>& usersFiles) {
  if (!statistics.profile) return {};
  return annotateSource(*statistics.profile,
                        [&](const std::string& name) -> std::optional<std::string> {
                          if (std::ranges::count(usersFiles, std::filesystem::path(name)) == 0) {
                            if (const std::optional<Source> builtin = findBuiltinSource(name))
                              return builtin->text;
                          }
                          // A line marker can name any file, and a pipe cannot be read again.
                          std::error_code unreadable;
                          if (std::filesystem::file_size(name, unreadable) > kMaxSourceBytes)
                            return std::nullopt;
                          return readTextFile(name, kMaxSourceBytes);
                        });
}

std::string describeMemory(const RunStatistics& statistics, const Target& target) {
  const auto fullest = fullestTile(statistics);
  return fmt::format("{} bytes on the fullest tile ({}), {} of its memory", grouped(fullest->bytes),
                     fullest - statistics.tiles.begin(),
                     percent(fullest->bytes, target.memoryBytes));
}

Table unitTable(const UnitActivity& units) {
  Table table("ll");
  table.add(
      {"generator", fmt::format("{} draws made {} bits, and {} were used ({})",
                                grouped(units.draws), grouped(units.bitsMade),
                                grouped(units.bitsUsed), percent(units.bitsUsed, units.bitsMade))});
  table.add({"rmask", fmt::format("{} lanes, {} of them cleared", grouped(units.maskLanes),
                                  grouped(units.lanesCleared))});
  table.add(
      {"rounding", fmt::format("{} lanes to half, {} up and {} down", grouped(units.roundingLanes),
                               grouped(units.roundedUp), grouped(units.roundedDown))});
  return table;
}

std::string profileText(const RunStatistics& statistics, std::span<const AnnotatedFile> source) {
  return fmt::format("\n{}\n{}\n{}", causeTable(statistics.accounts()),
                     unitTable(statistics.profile->units).text(), sourceTable(source));
}

Json toJson(const Accounts& accounts) {
  Json json;
  for (const Cause cause : kCauses) json[std::string(nameOf(cause))] = accounts[cause];
  return json;
}

Json memoryAsJson(const RunStatistics& statistics) {
  return {{"fullest_tile", fullestTile(statistics)->bytes}, {"total", totalBytes(statistics)}};
}

Json profileAsJson(const RunStatistics& statistics, std::span<const AnnotatedFile> source) {
  const UnitActivity& units = statistics.profile->units;
  Json json = {{"units",
                {{"draws", units.draws},
                 {"bits_made", units.bitsMade},
                 {"bits_used", units.bitsUsed},
                 {"mask_lanes", units.maskLanes},
                 {"lanes_cleared", units.lanesCleared},
                 {"rounding_lanes", units.roundingLanes},
                 {"rounded_up", units.roundedUp},
                 {"rounded_down", units.roundedDown}}},
               {"files", Json::array()}};
  for (const AnnotatedFile& file : source) json["files"].push_back(fileAsJson(file));
  for (const TileStatistics& tile : statistics.tiles) {
    json["tile_compute_cycles"].push_back(tile.computeCycles);
    json["tile_bytes"].push_back(tile.bytes);
  }
  return json;
}

}  // namespace tilesim
