#include "cli/ranks.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

namespace tilesim::cli {

#ifndef TILESIM_HAS_MPI
std::unique_ptr<Ranks> joinMpi() { return nullptr; }
#endif

std::unique_ptr<Ranks> joinRanks() {
  // Starting MPI takes longer than most jobs, so it is done only under a launcher.
  constexpr std::array kSigns = {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "PMIX_RANK"};
  if (std::ranges::none_of(kSigns, [](const char* name) { return std::getenv(name) != nullptr; })) {
    return std::make_unique<Ranks>();
  }
  if (std::unique_ptr<Ranks> ranks = joinMpi()) return ranks;
  throw Error("this tilesim was built without MPI, so each rank would do the whole job");
}

}  // namespace tilesim::cli
