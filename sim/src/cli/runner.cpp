#include "cli/runner.hpp"

#include <cstdio>
#include <utility>

#include "cli/console.hpp"
#include "cli/findings.hpp"
#include "cli/machine_flags.hpp"
#include "cli/profile_summary.hpp"
#include "cli/progress_bar.hpp"
#include "io/npy.hpp"

namespace tilesim::cli {
namespace {

/// With steps of 10^9 cycles, the total still fits in 64 bits.
constexpr std::uint64_t kMaxRepeat = 1'000'000'000;

}  // namespace

std::vector<FlagGroup> withRunFlags(std::vector<FlagGroup> groups,
                                    const std::vector<Flag>& checks) {
  FlagGroup run = {
      "The run",
      {{"--seed", "N", "64 bits, in decimal or hex (default 0)"},
       {"--modifier", "N", "32 more bits of seed (default 0)"},
       {"--stochastic-rounding", "", "round float16 results at random"},
       {"--nan-on-overflow", "", "float16 overflow gives NaN, not the largest value"},
       {"--repeat", "N", "simulate it N times"},
       {"--check", "", "find races, stray accesses, unwritten output and unseeded draws"},
       {"--profile", "", "add cycles by cause and by source line, and the units' work"},
       {"--json", "", "print the summary as JSON"}}};
  run.flags.insert(run.flags.end(), checks.begin(), checks.end());
  groups.insert(groups.end(), {run, traceFlags(), targetFlags(), simulationFlags()});
  return groups;
}

void readRunSettings(const Arguments& arguments, RunSettings& settings, const Target& preset) {
  settings.seed = arguments.number("--seed", 0);
  settings.modifier = static_cast<std::uint32_t>(arguments.number("--modifier", 0, 0, UINT32_MAX));
  settings.stochasticRounding = arguments.has("--stochastic-rounding");
  settings.nanOnOverflow = arguments.has("--nan-on-overflow");
  settings.repeat = arguments.number("--repeat", 1, 1, kMaxRepeat);
  settings.target = readTarget(arguments, preset);
  settings.simulation = readSimulationOptions(arguments, settings.target);
  settings.simulation.profile = arguments.has("--profile");
}

Runner::Runner(const Arguments& arguments, RunSettings& settings,
               std::vector<OutputRequest> outputs)
    : arguments_(arguments),
      settings_(settings),
      requests_(std::move(outputs)),
      outputs_(openOutputs()),
      traces_(arguments, settings, files_) {
  if (files_.usesStandardOutput() && arguments.has("--json")) {
    throw Error("--json needs standard output to itself");
  }
  if (arguments.has("--check")) settings.findings = &findings_;
}

std::vector<OutputFile*> Runner::openOutputs() {
  settings_.simulation.stop = &catchInterrupts();  // From here on there are drafts to remove.
  std::vector<OutputFile*> outputs;
  outputs.reserve(requests_.size());
  for (const auto& [name, path] : requests_)
    outputs.push_back(path ? &files_.open(*path) : nullptr);
  return outputs;
}

void Runner::observe(const std::function<void()>& job) {
  ProgressBar progress;
  settings_.observers = traces_.observers();
  settings_.observers.push_back(&progress);
  keepingTraces(job);
  settings_.observers.clear();
}

/// The traces and findings of a run that faults or is interrupted are kept: they show how far it
/// got.
void Runner::keepingTraces(const std::function<void()>& action) {
  try {
    action();
    checkForInterrupt();
  } catch (const TileFault&) {
    printFindings(findings_);
    traces_.keep();
    throw;
  } catch (const Interrupted&) {
    printFindings(findings_);
    traces_.keep();
    throw;
  }
}

ExitStatus Runner::report(Summary& summary, std::span<const HostArray> arrays,
                          const std::vector<std::string>& notes, const Stopwatch& stopwatch) {
  keepingTraces([&] {
    for (std::size_t i = 0; i < arrays.size(); ++i) {
      if (outputs_[i] != nullptr) writeNpy(outputs_[i]->stream(), arrays[i]);
      summary.outputs.push_back({requests_[i].name, &arrays[i], requests_[i].path});
    }
  });
  for (const std::string& note : notes) printNote(note);
  traces_.finish();
  files_.commit();

  summary.traceFiles = arguments_.values("--trace");
  if (const auto& profile = summary.statistics.profile) {
    summary.source = annotateFiles(*profile, arguments_.operands());
    summary.showsProfile = arguments_.has("--profile");
  }
  summary.totalSeconds = stopwatch.seconds();
  if (files_.usesStandardOutput()) {
    std::fputs(asTable(summary).c_str(), stderr);
  } else {
    print(arguments_.has("--json") ? asJson(summary) : asTable(summary));
  }
  if (summary.mismatch) printMessage(*summary.mismatch);
  printFindings(findings_);
  return summary.mismatch || !findings_.empty() ? ExitStatus::Failed : ExitStatus::Done;
}

}  // namespace tilesim::cli
