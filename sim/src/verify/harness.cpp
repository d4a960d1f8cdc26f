#include "verify/harness.hpp"

#include <algorithm>
#include <random>

#include <fmt/core.h>

#include "registry/job.hpp"
#include "tilesim/codelets/builtins.hpp"
#include "tilesim/model/tile_fault.hpp"
#include "verify/awkward_values.hpp"
#include "verify/probes.hpp"

namespace tilesim {
namespace {

/// Dividing by six with a 32-bit reciprocal goes wrong from 98,304 on.
constexpr std::size_t kLongLength = 98'304 + 7;

struct Size {
  unsigned tiles;
  std::size_t elements;
};

/// Each worker in turn gets each tail, after no whole grain, after one, and after two.
std::vector<Size> awkwardSizes(const Target& target) {
  constexpr std::size_t kHalvesInAGrain = 4;
  std::vector<Size> sizes;
  for (std::size_t n = 0; n <= 3 * kHalvesInAGrain * target.workers; ++n) sizes.push_back({1, n});
  sizes.push_back({1, 1001});
  sizes.push_back({1, kLongLength});
  // The tiles' lengths differ, so lock step has to pause some.
  sizes.push_back({std::min(target.tiles, 5U), 1003});
  sizes.push_back({target.tiles, std::size_t{target.tiles} * 67 + 2});
  return sizes;
}

std::string describe(const Job& job) {
  std::string text = fmt::format("{} of {} {} on {} {}", job.operation->name, nameOf(job.type),
                                 describeShape(job.shape), job.target.tiles,
                                 job.target.tiles == 1 ? "tile" : "tiles");
  for (const auto& [name, value] : job.options.settings())
    text += fmt::format(", {} {}", name, value);
  if (job.operation->takesSeed) text += job.unseeded ? ", unseeded" : ", seeded";
  if (job.stochasticRounding) text += ", stochastic rounding";
  if (job.nanOnOverflow) text += ", NaN on overflow";
  return text;
}

class Harness {
 public:
  Harness(std::string_view codelet, const VerifyOptions& options)
      : codelet_(codelet), options_(options), random_(options.seed) {}

  Verdict run() && {
    runChecks();
    // Where memory is tight a vertex starts at another entry, which these cases rarely reach.
    if (Codelet& codelet = replaceable(); codelet.separation) {
      codelet.entry = codelet.separation->fallbackEntry;
      codelet.separation.reset();
      context_ = fmt::format("from the entry {}, ", codelet.entry);
      runChecks();
    }
    if (!wasUsed_ && !verdict_.failure) verdict_.failure = "no operation has a check that runs it";
    return std::move(verdict_);
  }

 private:
  Codelet& replaceable() {
    std::vector<Codelet>& all = options_.replacements;
    const auto found = std::ranges::find(all, codelet_, &Codelet::name);
    return found != all.end() ? *found : all.emplace_back(builtinCodelet(codelet_));
  }

  void runChecks() {
    for (const std::span<const Operation> list : {operations(), probes()}) {
      for (const Operation& operation : list) {
        for (const CodeletCheck& check : operation.checks) {
          if (check.codelet == codelet_) runCheck(operation, check);
        }
      }
    }
  }

  void runCheck(const Operation& operation, const CodeletCheck& check) {
    for (const Size size : awkwardSizes(options_.target)) {
      for (const bool unseeded : {false, true}) {
        if (unseeded && !operation.takesSeed) continue;
        for (const bool stochasticRounding : {false, true}) {
          if (verdict_.failure) return;
          Job job = makeJob(operation, check, size);
          job.unseeded = unseeded;
          job.stochasticRounding = stochasticRounding;
          runCase(job);
        }
      }
    }
  }

  Job makeJob(const Operation& operation, const CodeletCheck& check, Size size) {
    Job job{.operation = &operation,
            .options = {operation.options, check.settings.at(random_() % check.settings.size())},
            .type = check.type,
            .shape = {size.elements},
            .replacements = options_.replacements,
            .verification = Verification::Strict};
    job.seed = random_();
    job.modifier = static_cast<std::uint32_t>(random_());
    job.nanOnOverflow = random_() % 2 == 0;
    job.target = options_.target;
    job.simulation = options_.simulation;
    job.target.tiles = size.tiles;
    // That many of the wider types would not fit a real tile.
    if (size.elements == kLongLength) job.target.memoryBytes = kAddressLimit - kMemoryBase;
    std::erase_if(job.simulation.clocked, [&](TileId tile) { return indexOf(tile) >= size.tiles; });
    while (job.inputs.size() < operation.inputs.size()) {
      job.inputs.push_back(awkwardValues(job.type, job.shape, random_));
    }
    return job;
  }

  void runCase(const Job& job) {
    ++verdict_.cases;
    std::optional<std::string> failure;
    try {
      const JobResult result = runJob(job);
      wasUsed_ |= result.symbols.contains(codelet_);
      failure = result.mismatch;
    } catch (const TileFault& fault) {
      failure = fault.what();
    }
    if (failure) verdict_.failure = fmt::format("{}{}: {}", context_, describe(job), *failure);
  }

  std::string_view codelet_;
  VerifyOptions options_;
  std::mt19937_64 random_;
  std::string context_;
  bool wasUsed_ = false;
  Verdict verdict_;
};

}  // namespace

Verdict verifyCodelet(std::string_view name, const VerifyOptions& options) {
  return Harness(name, options).run();
}

}  // namespace tilesim
