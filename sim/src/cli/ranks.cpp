#include <algorithm>
#include <array>
#include <cstdlib>

#include "cli/commands.hpp"
#include "support/parse.hpp"

namespace tilesim::cli {

#ifndef TILESIM_HAS_MPI
std::unique_ptr<Ranks> joinMpi() { return nullptr; }
#endif

bool isUnderLauncher() {
  const char* const choice = std::getenv("TILESIM_MPI");
  if (choice != nullptr && !inContext("TILESIM_MPI", [&] { return parseBool(choice); }))
    return false;
  constexpr std::array kSigns = {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "PMIX_RANK"};
  return std::ranges::any_of(kSigns, [](const char* name) { return std::getenv(name) != nullptr; });
}

std::unique_ptr<Ranks> joinRanks(bool runsJobs) {
  // Starting MPI takes longer than most jobs, so it is done only under a launcher.
  if (!isUnderLauncher()) return std::make_unique<Ranks>();
  if (std::unique_ptr<Ranks> ranks = joinMpi()) return ranks;
  if (!runsJobs) return std::make_unique<Ranks>();
  throw Error(
      "this tilesim was built without MPI, so each rank would do the whole job; set "
      "TILESIM_MPI=off if this process has a job of its own");
}

}  // namespace tilesim::cli
