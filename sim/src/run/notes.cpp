#include "run/notes.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include <fmt/core.h>

#include "ops/real_types.hpp"
#include "run/job.hpp"

namespace tilesim {
namespace {

/// The seeding codelets discard their draws.
std::set<const Opcode*> opcodesBesideSeeding(const Program& code) {
  std::set<const Opcode*> opcodes;
  for (const Bundle& bundle : code.bundles) {
    if (code.files.at(bundle.first().location.file) == "seeds.S") continue;
    if (bundle.main) opcodes.insert(bundle.main->opcode);
    if (bundle.aux) opcodes.insert(bundle.aux->opcode);
  }
  return opcodes;
}

/// Some keys of the target, and what they govern.
struct KeyGroup {
  std::string_view prefix;
  bool (*isUsed)(const Activity&);
  std::string_view reason;
};

/// The first that matches counts.
constexpr auto kKeyGroups = std::to_array<KeyGroup>({
    {"rounding.", [](const Activity& run) { return run.roundsStochastically; },
     "nothing was rounded to float16 at random; use --stochastic-rounding, or for quantise, "
     "--round sx with --random-bits and --sr-scheme"},
    {"rmask.", [](const Activity& run) { return run.masks; },
     "no rmask instruction ran; dropout and bernoulli use them"},
    {"generator.latency", [](const Activity& run) { return run.draws; },
     "no urand, grand or rmask instruction ran; the random operations use them"},
    {"generator.", [](const Activity& run) { return run.isRandom(); },
     "nothing used random bits; use a random operation, or stochastic rounding"},
    {"exchange.", [](const Activity& run) { return run.exchanges; },
     "no data moved between tiles; sum and broadcasts move some"},
    {"link.", [](const Activity& run) { return run.hasReplicas; },
     "there is only one chip; use --replicas"},
});

std::optional<ChangedSetting> judgeKey(const TargetParameter& key, const Target& target,
                                       const Activity& activity) {
  const auto because = [&](std::string_view reason) {
    return fmt::format("{} changed nothing, since {}", key.key, reason);
  };
  for (const auto& [prefix, isUsed, reason] : kKeyGroups) {
    if (key.key.starts_with(prefix)) return {{because(reason), isUsed(activity)}};
  }
  Target reset = target;
  key.assign(reset, key.valueIn({}));
  const auto latency = std::ranges::mismatch(reset.slots, target.slots).in1 - reset.slots.begin();
  if (latency == kLatencyClasses) return std::nullopt;
  return {{because("none of its instructions ran; 'tilesim info target' names them"),
           activity.latencies.at(latency)}};
}

}  // namespace

std::optional<std::string> noteOnRange(std::string_view name, double value, Type type) {
  if ((type != Type::Half && type != Type::Float) || !std::isfinite(value)) return std::nullopt;
  const std::string_view advice = type == Type::Half ? "use float32" : "scale it";
  const double held = nearestIn(type, value);
  if (std::isinf(held)) {
    return fmt::format("{} {} overflows {}, whose largest value is {:.7g}; {}", name, value,
                       nameOf(type), largestOf(type), advice);
  }
  if (held != 0 || value == 0) return std::nullopt;
  return fmt::format("{} {} underflows to zero in {}; {}", name, value, nameOf(type), advice);
}

std::vector<std::string> notesOnRanges(const Operation& operation, const OptionValues& options,
                                       Type type) {
  std::vector<std::string> notes;
  for (const Option& option : operation.options) {
    if (!option.hasOperandType || !options.has(option.name)) continue;
    const std::string name = fmt::format("--{}", option.name);
    if (auto note = noteOnRange(name, options.real(option.name), type)) notes.push_back(*note);
  }
  return notes;
}

Activity::Activity(const RunStatistics& statistics, const Program& code)
    : exchanges(std::ranges::count(statistics.steps, Phase::Exchange, &StepStatistics::phase) > 0) {
  for (const Opcode* opcode : opcodesBesideSeeding(code)) {
    latencies.at(static_cast<std::size_t>(opcode->latency)) = true;
    draws |= opcode->has(trait::kDraws);
    // Of the instructions that draw, only rmask has an input.
    masks |= opcode->has(trait::kDraws) && formsOf(*opcode).front().size() > 1;
    makesHalves |= opcode->has(trait::kRounds) || opcode->latency == LatencyClass::HalfFunction;
    roundsStochastically |= opcode->has(trait::kRounds);
  }
}

std::vector<ChangedSetting> changedSettings(const RunSettings& settings, const Activity& activity) {
  std::vector<ChangedSetting> changed;
  if (settings.stochasticRounding) {
    changed.push_back(
        {"--stochastic-rounding changed nothing, since it governs only arithmetic in float16 and "
         "casts to it; for any other format, use quantise with --round sr",
         activity.roundsStochastically});
  }
  if (settings.nanOnOverflow) {
    changed.push_back(
        {"--nan-on-overflow changed nothing, since it governs only arithmetic in float16 and casts "
         "to it; quantise follows its format, unless it has --saturate",
         activity.makesHalves});
  }
  for (const TargetParameter& key : targetParameters()) {
    if (key.valueIn(settings.target) == key.valueIn({})) continue;
    if (auto judged = judgeKey(key, settings.target, activity)) changed.push_back(*judged);
  }
  return changed;
}

}  // namespace tilesim
