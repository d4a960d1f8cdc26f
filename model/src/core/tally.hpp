#pragma once

#include <vector>

#include "core/code.hpp"
#include "tilesim/model/statistics.hpp"

namespace tilesim {

/// Counts what tiles do with their cycles. Tiles in lock step are counted with one addition.
class Tally {
 public:
  Tally() = default;
  /// A profile also counts by address, and the units' work.
  explicit Tally(bool isProfiled) : isProfiled_(isProfiled) {}

  /// Each of the issues is followed by `wait` slots in which its worker cannot issue.
  void countIssues(const Decoded& decoded, std::uint64_t issues, std::uint32_t wait = 0) {
    bundles_ += issues;
    instructions_ += issues * decoded.instructions;
    usage_.traits |= decoded.usage.traits;
    usage_.latencies |= decoded.usage.latencies;
    if (decoded.macs != 0) matrix_ += {issues, issues * decoded.matrixUnits, issues * decoded.macs};
    if (wait != 0) [[unlikely]] {
      multiSlotWaits_ += issues * (decoded.slots - 1U);
      branchPenalties_ += issues * (wait - (decoded.slots - 1U));
    }
    if (isProfiled_) charge(decoded.index, issues, issues * (1 + wait));
  }
  /// Further slots that each of some issues waits, for the rounding unit and for the generator.
  void countUnitWaits(const Decoded& decoded, std::uint64_t issues, std::uint32_t rounding,
                      std::uint32_t generator) {
    multiSlotWaits_ += issues * rounding;
    generatorWaits_ += issues * generator;
    if (isProfiled_) charge(decoded.index, 0, issues * (rounding + generator));
  }
  void countSupervisorIssues(const Decoded& decoded, std::uint64_t issues) {
    supervisorBundles_ += issues;
    countIssues(decoded, issues);
  }
  /// A stall is charged to the instruction that the supervisor is waiting to issue.
  void countSupervisorStalls(const Decoded& next, std::uint64_t cycles) {
    supervisorStalls_ += cycles;
    if (isProfiled_) charge(next.index, 0, cycles);
  }
  void countIdleTurns(std::uint64_t turns) { idleTurns_ += turns; }
  void noteStochasticRounding() { usage_.stochasticRounding = true; }

  bool isProfiled() const { return isProfiled_; }
  /// Where to count the units' work, but for `bitsMade`. Null without a profile.
  UnitActivity* units() { return isProfiled_ ? &units_ : nullptr; }

  Tally& operator+=(const Tally& other);

  std::uint64_t bundles() const { return bundles_; }
  std::uint64_t instructions() const { return instructions_; }
  MatrixActivity matrix() const { return matrix_; }
  Usage usage() const { return usage_; }
  Accounts accounts() const;
  Profile profile(const Code& code) const;

 private:
  struct Charge {
    std::uint64_t issues = 0;
    std::uint64_t cycles = 0;
  };

  void charge(std::size_t index, std::uint64_t issues, std::uint64_t cycles) {
    if (index >= charges_.size()) charges_.resize(index + 1);
    charges_[index].issues += issues;
    charges_[index].cycles += cycles;
  }

  bool isProfiled_ = false;
  Usage usage_;
  std::uint64_t bundles_ = 0;
  std::uint64_t instructions_ = 0;
  std::uint64_t supervisorBundles_ = 0;
  std::uint64_t supervisorStalls_ = 0;
  std::uint64_t multiSlotWaits_ = 0;
  std::uint64_t branchPenalties_ = 0;
  std::uint64_t generatorWaits_ = 0;
  std::uint64_t idleTurns_ = 0;
  std::vector<Charge> charges_;  // Indexed as the `Code` is.
  UnitActivity units_;
  MatrixActivity matrix_;
};

}  // namespace tilesim
