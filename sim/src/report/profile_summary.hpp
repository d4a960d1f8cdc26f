#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "support/table.hpp"
#include "tilesim/model/target.hpp"
#include "tilesim/traces/annotated_source.hpp"

// The parts of a summary that say where the cycles, the random bits and the memory went.
namespace tilesim {

/// `usersFiles` are the assembly files that the job was given. Empty if it was not profiled.
std::vector<AnnotatedFile> annotateFiles(const RunStatistics& statistics,
                                         const std::vector<std::filesystem::path>& usersFiles);

std::string describeMemory(const RunStatistics& statistics, const Target& target);
Table unitTable(const UnitActivity& units);
std::string profileText(const RunStatistics& statistics, std::span<const AnnotatedFile> source);

nlohmann::ordered_json toJson(const Accounts& accounts);
nlohmann::ordered_json memoryAsJson(const RunStatistics& statistics);
nlohmann::ordered_json profileAsJson(const RunStatistics& statistics,
                                     std::span<const AnnotatedFile> source);

}  // namespace tilesim
