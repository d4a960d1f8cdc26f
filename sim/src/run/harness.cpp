#include "run/harness.hpp"

#include <algorithm>
#include <random>

#include <fmt/core.h>

#include "run/job.hpp"
#include "tilesim/codelets/builtins.hpp"
#include "tilesim/isa/default_float_mode.hpp"
#include "tilesim/model/tile_fault.hpp"
#include "verify/cases.hpp"

namespace tilesim {
namespace {

/// Dividing by six with a 32-bit reciprocal goes wrong from 98,304 on.
constexpr std::size_t kLongLength = 98'304 + 7;
constexpr std::size_t kMediumLength = 1001;
/// A linear mapping gives a tile at most this many elements more than an even share.
constexpr std::size_t kUnevenness = 128;

/// No kernel needs this long, so an endless loop fails at once and not after 10^9 cycles.
Cycles cycleLimitFor(std::size_t elements) { return 100'000 * (elements + 10); }

std::vector<CaseSize> awkwardSizes(const Target& target, std::size_t maxElements) {
  // Each worker in turn gets each tail, after no whole grain, after one, and after two.
  constexpr std::size_t kHalvesInAGrain = 4;
  std::vector<CaseSize> sizes;
  for (std::size_t n = 0; n <= 3 * kHalvesInAGrain * target.workers; ++n) sizes.push_back({1, n});
  sizes.push_back({1, kMediumLength});
  sizes.push_back({1, std::min(kLongLength, maxElements)});
  // The tiles' lengths differ, so lock step has to pause some.
  sizes.push_back({std::min(target.tiles, 5U), 1003});
  sizes.push_back({target.tiles, std::size_t{target.tiles} * 67 + 2});
  std::erase_if(sizes, [&](CaseSize size) {
    return size.elements / size.tiles + (size.tiles > 1 ? kUnevenness : 0) > maxElements;
  });
  return sizes;
}

struct Case {
  Route route;
  CaseSize size;
  bool unseeded;
  bool stochasticRounding;
  bool isChecked;
  bool fromFallback = false;
  bool traps = false;
};

/// Tiles run by other paths when they are not watched, which must be tested too. So the checker
/// watches every other case: one of each length, in alternate modes. It leaves the two large sizes
/// alone.
void addCases(std::vector<Case>& cases, const Campaign& campaign, Route route, CaseSize size) {
  for (const bool unseeded : {false, true}) {
    if (unseeded && !route.operation->takesSeed) continue;
    for (const bool isSecond : {false, true}) {
      const bool isChecked = size.elements < 2 * kMediumLength &&
                             isSecond == ((size.elements + (unseeded ? 1 : 0)) % 2 == 0);
      cases.push_back({route, size, unseeded, isSecond && campaign.stochasticRounding, isChecked});
    }
  }
}

std::string describe(const Job& job, const Case& chosen) {
  const RunSettings& settings = job.settings;
  std::string text = fmt::format(
      "{} of {} [{}] on {} {}", job.operation, nameOf(chosen.route.check->type),
      chosen.size.elements, settings.target.tiles, settings.target.tiles == 1 ? "tile" : "tiles");
  for (const auto& [name, value] : job.options) text += fmt::format(", {} {}", name, value.text());
  if (chosen.route.operation->takesSeed) text += chosen.unseeded ? ", unseeded" : ", seeded";
  if (settings.floatMode.stochasticRounding) text += ", stochastic rounding";
  if (settings.floatMode.nanOnOverflow) text += ", NaN on overflow";
  if (chosen.traps) text += ", traps on";
  if (settings.padding == Filler::SignallingNans) text += ", NaNs beside the buffers";
  return text;
}

/// It claims to draw, so that the generators are seeded and a draw too many shows. An unseeded one
/// draws from them as they are.
Operation operationFor(const Case& chosen, Target target) {
  Operation operation = *chosen.route.operation;
  operation.takesSeed &= !chosen.unseeded;
  operation.draws = [](const OptionValues&, Type, bool) { return true; };
  if (const CodeletCheck& check = *chosen.route.check; check.resultShape != nullptr) {
    target.tiles = chosen.size.tiles;
    operation.result = [result = TensorType{check.type, check.resultShape(target)}](auto&, auto) {
      return result;
    };
  }
  return operation;
}

class Harness {
 public:
  Harness(const Campaign& campaign, const VerifyOptions& options)
      : campaign_(campaign), options_(options) {
    const std::vector<Codelet>& replacements = options.replacements;
    const auto found = std::ranges::find(replacements, campaign.codelet, &Codelet::name);
    codelet_ = found != replacements.end() ? &*found : &builtinCodelet(campaign.codelet);
  }

  Verdict run() && {
    const std::vector<Case> cases = listCases();
    const std::optional<std::size_t> only = options_.onlyCase;
    if (only && (*only == 0 || *only > cases.size())) {
      throw Error(fmt::format("{} has no case {}; it has {}", codelet_->name, *only, cases.size()));
    }
    for (std::size_t number = only.value_or(1);
         number <= only.value_or(cases.size()) && !verdict_.failure; ++number) {
      runCase(cases[number - 1], number);
    }
    if (!only && !wasUsed_ && !verdict_.failure) {
      verdict_.failure = "no operation has a check that runs it";
    }
    return std::move(verdict_);
  }

 private:
  /// The short ones come first, since they are the quickest to fail and to understand.
  std::vector<Case> listCases() const {
    std::vector<Case> cases;
    for (const CaseSize size : awkwardSizes(options_.target, campaign_.maxElements)) {
      const std::size_t first = cases.size();
      for (const Route route : campaign_.routes) addCases(cases, campaign_, route, size);
      // Where memory is tight a vertex starts at another entry, which these sizes rarely reach.
      for (std::size_t i = first, end = cases.size(); codelet_->separation && i < end; ++i) {
        cases.emplace_back(cases[i]).fromFallback = true;
      }
    }
    // Unseeded, since restoring the generators would hide how often they drew.
    for (const Route route : campaign_.singleRoutes) {
      cases.push_back({.route = route, .size = {1, kMediumLength}, .unseeded = true});
      if (route.operation->takesSeed) cases.emplace_back(cases.back()).stochasticRounding = true;
    }
    for (const CaseSize size : awkwardSizes(options_.target, campaign_.maxElements)) {
      if (!campaign_.traps || size.elements > kMediumLength) break;
      for (const Route route : campaign_.routes)
        cases.push_back({.route = route, .size = size, .traps = true});
    }
    return cases;
  }

  /// A case depends on its number alone, so that it can be run by itself.
  Job makeJob(const Case& chosen, const Operation& operation, std::size_t number) const {
    constexpr std::uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
    std::mt19937_64 random(options_.seed ^ number * kGoldenRatio);
    const CodeletCheck& check = *chosen.route.check;
    const CaseSize size = chosen.size;
    const OptionValues values(operation.options,
                              check.settings.at(random() % check.settings.size()));
    RunSettings settings{.seed = random(),
                         .modifier = static_cast<std::uint32_t>(random()),
                         .floatMode = {.stochasticRounding = chosen.stochasticRounding,
                                       .nanOnOverflow = random() % 2 == 0,
                                       .trapInvalid = chosen.traps,
                                       .trapDivideByZero = chosen.traps,
                                       .trapOverflow = chosen.traps},
                         .target = options_.target,
                         .simulation = options_.simulation,
                         .verifies = true,
                         .isStrict = true,
                         .ignored = campaign_.ignored,
                         .padding = chosen.traps ? campaign_.paddingWithTraps : Filler::AnyBits};
    settings.target.tiles = size.tiles;
    if (check.needsIpu21) settings.target.generation = Generation::Ipu21;
    // That many of the wider types would not fit a real tile.
    if (size.elements / size.tiles > 2 * kMediumLength) {
      settings.target.memoryBytes = kAddressLimit - kMemoryBase;
    }
    SimulationOptions& simulation = settings.simulation;
    simulation.maxCycles = std::min(simulation.maxCycles, cycleLimitFor(size.elements));
    std::erase_if(simulation.clocked, [&](TileId tile) { return indexOf(tile) >= size.tiles; });

    const Shape shape = {size.elements};
    std::vector<HostArray> inputs;
    if (check.makeInputs != nullptr) inputs = check.makeInputs(check.type, size.elements, random);
    if (campaign_.makeInputs) inputs = campaign_.makeInputs(size, random(), chosen.traps);
    while (inputs.size() < operation.inputs.size()) {
      const bool isScalar = (check.scalarInputs >> inputs.size() & 1) != 0;
      inputs.push_back(awkwardValues(operation.typeOfInput(inputs.size(), check.type),
                                     isScalar ? Shape{} : shape, random));
    }
    const TensorType reference{check.type, inputs.empty() ? shape : inputs[0].shape()};
    std::vector<Argument> operands;
    operands.reserve(inputs.size());
    for (HostArray& input : inputs)
      operands.push_back({std::make_shared<HostArray>(std::move(input))});

    Job job = operationJob(settings, operation, values, reference, operands);
    std::get<ModelWork>(job.work).replacements = replacementsFor(chosen);
    std::get<ModelWork>(job.work).goldenTolerance = campaign_.tolerance;
    return job;
  }

  std::vector<Codelet> replacementsFor(const Case& chosen) const {
    std::vector<Codelet> replacements = options_.replacements;
    if (!chosen.fromFallback) return replacements;
    std::erase_if(replacements, [&](const Codelet& other) { return other.name == codelet_->name; });
    Codelet& codelet = replacements.emplace_back(*codelet_);
    codelet.entry = codelet.separation->fallbackEntry;
    codelet.separation.reset();
    return replacements;
  }

  void runCase(const Case& chosen, std::size_t number) {
    ++verdict_.cases;
    Operation operation = operationFor(chosen, options_.target);
    if (campaign_.fit) campaign_.fit(operation, chosen.size);
    const Job job = makeJob(chosen, operation, number);
    std::vector<Finding> findings;
    std::string problems;
    try {
      const Result result = runJob(job, {.findings = chosen.isChecked ? &findings : nullptr});
      wasUsed_ |= result.symbols.contains(codelet_->name);
      if (result.mismatch) problems += "\n  " + *result.mismatch;
    } catch (const TileFault& fault) {
      problems = fmt::format("\n  {}", fault.what());
    }
    for (const Finding& finding : findings) problems += "\n  " + finding.message;
    if (problems.empty()) return;
    const std::string entry =
        chosen.fromFallback ? ", from the entry " + codelet_->separation->fallbackEntry : "";
    verdict_.failure =
        fmt::format("case {}, {}{}:{}", number, describe(job, chosen), entry, problems);
    verdict_.failedCase = number;
  }

  const Campaign& campaign_;
  const VerifyOptions& options_;
  const Codelet* codelet_;
  bool wasUsed_ = false;
  Verdict verdict_;
};

void addRoutes(std::vector<Route>& routes, std::string_view codelet,
               std::span<const Operation> list) {
  for (const Operation& operation : list) {
    for (const CodeletCheck& check : operation.checks) {
      if (check.codelet == codelet) routes.push_back({&operation, &check});
    }
  }
}

}  // namespace

Verdict runCampaign(const Campaign& campaign, const VerifyOptions& options) {
  const DefaultFloatMode hostMode;
  return Harness(campaign, options).run();
}

Verdict verifyCodelet(std::string_view name, const VerifyOptions& options) {
  const DefaultFloatMode hostMode;
  Campaign campaign{std::string(name)};
  addRoutes(campaign.routes, name, operations());
  addRoutes(campaign.routes, name, probes());
  addRoutes(campaign.routes, name, formatProbes());
  addRoutes(campaign.singleRoutes, name, singleCases());
  return runCampaign(campaign, options);
}

}  // namespace tilesim
