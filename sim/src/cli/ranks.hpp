#pragma once

#include <memory>
#include <optional>
#include <string>

#include "cli/commands.hpp"
#include "tilesim/sim/network.hpp"

namespace tilesim::cli {

/// Why a command ended early.
struct Failure {
  ExitStatus status;
  std::string lines;  // Each is `harmless`.
};

/// Ends a rank's part in a command, because another rank has failed.
struct RankFailed {
  Failure failure;
};

/// A network whose ranks end together: `exchange` throws `RankFailed` once any has concluded with a
/// failure. This base class is a process on its own.
class Ranks : public Network {
 public:
  /// Comes last, unless `RankFailed` was thrown. Returns the failure of the lowest rank with one.
  virtual std::optional<Failure> conclude(std::optional<Failure> own) { return own; }
};

/// Whether MPI's launcher started this process, and TILESIM_MPI=off does not say to ignore that.
bool isUnderLauncher();
/// Those of MPI, under a launcher. A build without MPI then refuses a command that runs jobs.
std::unique_ptr<Ranks> joinRanks(bool runsJobs);

/// Null in a build without MPI.
std::unique_ptr<Ranks> joinMpi();

}  // namespace tilesim::cli
