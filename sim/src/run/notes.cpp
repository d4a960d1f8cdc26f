#include "run/notes.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "ops/real_types.hpp"
#include "run/job.hpp"
#include "tilesim/codelets/quantise.hpp"

namespace tilesim {
namespace {

/// The seeding codelets discard their draws, so those do not count.
bool drawsBesideSeeding(const Program& code) {
  return std::ranges::any_of(code.bundles, [&](const Bundle& bundle) {
    return bundle.aux && bundle.aux->opcode->has(trait::kDraws) &&
           code.files.at(bundle.aux->location.file) != "seeds.S";
  });
}

/// The codelets that round to any format set their own float mode. Only they need the codelet that
/// makes a format's parameters, so that shows whether they are in the code.
bool setsOwnFloatMode(const Job& job, const Program& code) {
  return job.operation != "model" && code.globals.contains(std::string(kFormatParametersCodelet));
}

/// The kinds of work that a run did.
struct Activity : Usage {
  Activity(const Job& job, const RunStatistics& statistics, const Program& code)
      : Usage(statistics.usage),
        draws(has(trait::kDraws) && drawsBesideSeeding(code)),
        mayOverflowHalves((has(trait::kRounds) || has(LatencyClass::HalfFunction)) &&
                          !setsOwnFloatMode(job, code)),
        bypassesUnit(job.operation == "accumulate" && setsOwnFloatMode(job, code)),
        exchanges(std::ranges::count(statistics.steps, Phase::Exchange, &StepStatistics::phase) >
                  0) {}

  bool isRandom() const { return draws || stochasticRounding; }

  bool draws;
  bool mayOverflowHalves;
  bool bypassesUnit;  // It summed without the rounding unit, which `--round unit` would use.
  bool exchanges;
};

/// Whether a setting governed anything in a run, and if not, why not and what to do.
struct Effect {
  bool hadEffect;
  std::string reason;
};

/// There is none for a key that always counts.
std::optional<Effect> effectOf(const TargetParameter& parameter, const RunSettings& settings,
                               const Activity& run) {
  const std::string_view key = parameter.key;
  const auto spelt = [&](std::string_view option, std::string_view value = "") {
    return spell(settings.dialect, option, value);
  };
  if (key == "rounding.latency") {
    return {{run.stochasticRounding, "the rounding unit rounded nothing at random; use " +
                                         spelt("stochastic-rounding") + " with float16"}};
  }
  if (key.starts_with("rounding.")) {
    return {
        {run.stochasticRounding,
         fmt::format(
             "nothing was rounded to float16 at random; use {}, or for quantise, {} with {} and {}",
             spelt("stochastic-rounding"), spelt("round", "sx"), spelt("random-bits"),
             spelt("sr-scheme"))}};
  }
  if (key.starts_with("rmask."))
    return {{run.has(trait::kMasks), "no rmask instruction ran; dropout and bernoulli use them"}};
  if (key == "generator.latency") {
    return {
        {run.draws, "no urand, grand or rmask instruction ran; the random operations use them"}};
  }
  if (key.starts_with("generator.")) {
    return {{run.isRandom(),
             "nothing used random bits; use a random operation, or stochastic rounding"}};
  }
  if (key.starts_with("exchange."))
    return {{run.exchanges, "no data moved between tiles; sum and broadcasts move some"}};
  if (key.starts_with("link."))
    return {{settings.replicas > 1, "there is only one chip; use " + spelt("replicas")}};

  Target reset = settings.target;
  parameter.assign(reset, parameter.valueIn({}));
  const auto latency =
      std::ranges::mismatch(reset.slots, settings.target.slots).in1 - reset.slots.begin();
  if (std::cmp_equal(latency, kLatencyClasses)) return std::nullopt;
  return {{run.has(static_cast<LatencyClass>(latency)),
           "none of its instructions ran; 'tilesim info target' names them"}};
}

/// For each mode that is on, and each key of the target that differs from the Mk2's. A note is the
/// same whatever the value, so that a sweep can tell whether it holds at every point.
void noteIdleSettings(Result& result, const RunSettings& settings, const Activity& run) {
  const auto add = [&](std::string_view name, Effect effect) {
    if (run.bypassesUnit && name.find("rounding") != std::string_view::npos) {
      effect.reason = fmt::format("accumulate uses the chip's rounding unit only with {}",
                                  spell(settings.dialect, "round", "unit"));
    }
    (effect.hadEffect ? result.refutedNotes : result.idleNotes)
        .push_back(fmt::format("{} changed nothing, since {}", name, effect.reason));
  };
  const Dialect dialect = settings.dialect;
  const std::string onlyHalves = "it governs only arithmetic in float16 and casts to it; ";
  if (settings.floatMode.stochasticRounding) {
    add(optionName(dialect, "stochastic-rounding"),
        {run.stochasticRounding,
         onlyHalves + "for any other format, use quantise with " + spell(dialect, "round", "sr")});
  }
  if (settings.floatMode.nanOnOverflow) {
    add(optionName(dialect, "nan-on-overflow"),
        {run.mayOverflowHalves,
         onlyHalves + "quantise follows its format, unless it has " + spell(dialect, "saturate")});
  }
  for (const TargetParameter& parameter : targetParameters()) {
    if (parameter.valueIn(settings.target) == parameter.valueIn({})) continue;
    if (const auto effect = effectOf(parameter, settings, run)) add(parameter.key, *effect);
  }
}

/// Poplar's seeding can tie the bits that round a value to those that made it.
void noteDependentStreams(Result& result, const RunSettings& settings) {
  constexpr double kMostStandardErrors = 5;
  if (!result.rounding || settings.seeding != Seeding::Poplar) return;
  if (settings.target.units.generator.kind == GeneratorKind::Lfsr) return;  // It is meant to fail.
  double distance = result.rounding->standardErrorsOff;
  // Replicas that round alike repeat one measurement.
  if (std::ranges::any_of(result.labels, &ir::Label::identicalSeeds)) {
    distance /= std::sqrt(settings.replicas);
  }
  if (distance <= kMostStandardErrors) return;
  result.notes.push_back(fmt::format(
      "the mean error is {:.1f} standard errors from what the exact probabilities give, because "
      "related seeds give related streams; {} makes them independent",
      distance, spell(settings.dialect, "seeding", "mixed")));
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
                                       Type type,
                                       const std::function<std::string(std::string_view)>& label) {
  std::vector<std::string> notes;
  for (const Option& option : operation.options) {
    if (!option.hasOperandType || !options.has(option.name)) continue;
    const std::string name = label(option.name);
    if (auto note = noteOnRange(name, options.real(option.name), type)) notes.push_back(*note);
  }
  return notes;
}

void addNotes(Result& result, const Job& job, const Program& code) {
  const Activity activity(job, result.statistics, code);
  result.isRandom = activity.isRandom();
  if (result.rounding) std::ranges::copy(result.rounding->notes, std::back_inserter(result.notes));
  noteDependentStreams(result, job.settings);
  noteIdleSettings(result, job.settings, activity);
}

}  // namespace tilesim
