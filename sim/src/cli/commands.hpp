#pragma once

#include <memory>
#include <optional>
#include <string>

#include "cli/arguments.hpp"
#include "tilesim/sim/network.hpp"

namespace tilesim::cli {

enum class ExitStatus : int {
  Done = 0,
  Failed = 1,  // A mismatch, a difference, a finding, a failed point or a simulated fault.
  BadInput = 2,
};

/// What `main` lends to a command.
struct Caller {
  Network& network;
  /// They wait for the end, so that a refusal is the only message.
  std::vector<std::string>& notes;
};

// Each takes the words after its own name.
ExitStatus runCommand(Words words, const Caller& caller);
ExitStatus execCommand(Words words, const Caller& caller);
ExitStatus debugCommand(Words words, const Caller& caller);
ExitStatus verifyCommand(Words words, const Caller& caller);
ExitStatus sweepCommand(Words words, const Caller& caller);
ExitStatus diffCommand(Words words, const Caller& caller);
ExitStatus asmCommand(Words words, const Caller& caller);
ExitStatus vectorsCommand(Words words, const Caller& caller);
ExitStatus infoCommand(Words words, const Caller& caller);

/// Prints the text, and so ends a command.
ExitStatus done(std::string_view text);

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
