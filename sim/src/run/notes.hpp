#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ops/operation.hpp"
#include "tilesim/isa/program.hpp"
#include "tilesim/model/statistics.hpp"

// What a user should know about a job that was accepted: that a value did not fit its type, or that
// a setting changed nothing.
namespace tilesim {

struct RunSettings;

/// If float16 or float32 overflows the value or makes it zero. `name` comes before it in the note.
std::optional<std::string> noteOnRange(std::string_view name, double value, Type type);
/// The same for each option that the tiles hold in the operand's type.
std::vector<std::string> notesOnRanges(const Operation& operation, const OptionValues& options,
                                       Type type);

/// The kinds of work that a run did, other than to seed the generators.
struct Activity {
  Activity() = default;
  Activity(const RunStatistics& statistics, const Program& code);

  bool isRandom() const { return draws || roundsStochastically; }

  bool draws = false;
  bool masks = false;
  bool makesHalves = false;
  bool roundsStochastically = false;
  bool exchanges = false;
  bool hasReplicas = false;
  std::array<bool, kLatencyClasses> latencies{};
};

/// A mode that is on, or a key of the target that differs from the preset's.
struct ChangedSetting {
  /// For when it had no effect. It is the same whatever the value.
  std::string note;
  bool hadEffect;
};
std::vector<ChangedSetting> changedSettings(const RunSettings& settings, const Activity& activity);

}  // namespace tilesim
