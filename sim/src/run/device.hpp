#pragma once

#include <atomic>
#include <list>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "run/plan.hpp"
#include "run/request.hpp"

namespace tilesim {

/// A chip that stays open for one operation after another. It keeps its generators and its total of
/// cycles, and the programs that it ran last. It is for one thread at a time.
class Device {
 public:
  static constexpr std::size_t kMostPrograms = 128;
  static constexpr std::uint64_t kMostProgramBytes = std::uint64_t{1} << 30;

  /// Takes the request's machine and modes, and its seed or its stored states.
  explicit Device(const Request& request);

  /// For an operation on this chip. With `ownSeed` it leaves the chip's generators alone.
  Request requestFor(const Operation& operation, bool ownSeed);
  /// Takes the job of such a request. One that throws leaves the chip as it was.
  Result run(const std::shared_ptr<Job>& job, const Watchers& watchers);

  const Target& target() const { return settings_.target; }
  /// As `--save-rng` would store them.
  ir::RandomState randomState() const;

  Cycles cycles = 0;
  /// Set it to interrupt a call. The device owns it, since its programs outlive their calls.
  std::atomic<bool> stop = false;

 private:
  struct LoadedProgram {
    std::string key;
    std::shared_ptr<Job> job;  // The first that it ran, to which its plan refers.
    std::shared_ptr<Plan> plan;
    std::uint64_t bytes = 0;
    /// Its chip has the device's generators as long as this equals `draws_`.
    std::uint64_t draws = 0;
  };

  LoadedProgram load(const std::shared_ptr<Job>& job, std::string key) const;
  void keep(LoadedProgram program);
  void noteIdleSettings(const Job& job, Result& result);

  RunSettings settings_;
  std::vector<std::uint32_t> generators_;
  std::uint64_t draws_ = 0;            // The runs that have advanced them.
  std::list<LoadedProgram> programs_;  // The most recent is first.
  std::uint64_t runs_ = 0;
  std::map<std::string, bool> hadEffect_;  // For each setting, by the text of its note.
};

}  // namespace tilesim
