#pragma once

#include <span>
#include <string>
#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "tilesim/model/target.hpp"
#include "tilesim/traces/annotated_source.hpp"

// The parts of a summary that say where the cycles, the random bits and the memory went.
namespace tilesim::cli {

/// `usersFiles` are the assembly files that the command was given.
std::vector<AnnotatedFile> annotateFiles(const Profile& profile,
                                         const std::vector<std::string>& usersFiles);

std::string describeMemory(const RunStatistics& statistics, const Target& target);
std::string profileText(const RunStatistics& statistics, std::span<const AnnotatedFile> source);

nlohmann::ordered_json toJson(const Accounts& accounts);
nlohmann::ordered_json memoryAsJson(const RunStatistics& statistics);
nlohmann::ordered_json profileAsJson(const RunStatistics& statistics,
                                     std::span<const AnnotatedFile> source);

}  // namespace tilesim::cli
