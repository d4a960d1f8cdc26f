#include "report/runner.hpp"

#include <utility>

#include "run/random_state_file.hpp"
#include "support/stop.hpp"
#include "tilesim/isa/default_float_mode.hpp"

namespace tilesim {

Syntax runnerSyntax(std::string_view command, const Workload& workload) {
  FlagGroup results = {"Results", workload.resultFlags};
  results.flags.insert(
      results.flags.end(),
      {{"--json", "", "print the summary as JSON"},
       {"--check", "", "find races, stray accesses, unwritten output and unseeded draws"},
       {"--profile", "", "add cycles by cause and by source line, and the units' work"},
       {"--report", "FILE.html", "write all of that, with charts, as one page"}});
  Syntax syntax = syntaxOf(command, workload);
  syntax.groups.insert(syntax.groups.end(), {results, traceFlags()});
  return syntax;
}

Runner::Runner(const Arguments& arguments, PreparedJob job, const Stopwatch& sinceStart)
    : arguments_(arguments),
      stopwatch_(sinceStart),
      job_(std::move(job)),
      traces_(arguments, *job_.settings, files_) {
  for (const auto& [index, path] : job_.outputPaths)
    outputs_[index] = &files_.open(path, FileKind::Array);
  for (const std::string& path : arguments.values("--report")) reportFile_ = &files_.open(path);
  for (const std::string& path : arguments.values("--save-rng"))
    statesFile_ = &files_.open(path, FileKind::GeneratorStates);
  files_.protect(arguments.inputPaths());
  if (files_.usesStandardOutput() && arguments.has("--json")) {
    throw Error("--json needs standard output to itself");
  }
  if (arguments.has("--check")) job_.settings->findings = &findings_;
  job_.settings->simulation.profile = arguments.has("--profile") || reportFile_ != nullptr;
}

Summary Runner::run(std::vector<Observer*> observers) {
  const DefaultFloatMode hostMode;
  std::ranges::copy(traces_.observers(), std::back_inserter(observers));
  if (reportFile_ != nullptr) observers.push_back(&report_);
  job_.settings->observers = std::move(observers);
  try {
    return simulateAndSave();
  } catch (const TileFault&) {
    files_.protect(arguments_.inputPaths());
    traces_.keep();
    throw;
  } catch (const Interrupted&) {
    traces_.keepParts();
    throw;
  }
}

Summary Runner::simulateAndSave() {
  Summary summary = job_.run();
  files_.protect(arguments_.inputPaths());  // Assembling may have included more.
  for (const auto& [index, file] : outputs_) {
    writeNpy(file->stream(), summary.outputs[index].array);
    summary.outputs[index].file = file->path();
  }
  if (statesFile_ != nullptr) {
    writeRandomStates(statesFile_->stream(), summary.replicas->randomStates,
                      summary.settings.target);
  }
  for (const std::string& note : summary.notes) arguments_.caller().onNote(note);
  for (const auto& [note, hadEffect] : changedSettings(summary.settings, summary.activity)) {
    if (!hadEffect) arguments_.caller().onNote(note);
  }
  if (arguments_.has("--check")) summary.findings = findings_;
  summary.traceFiles = arguments_.values("--trace");
  summary.showsProfile = arguments_.has("--profile");
  summary.totalSeconds = stopwatch_.seconds();
  if (reportFile_ != nullptr) {
    writeReport(reportFile_->stream(), summary, report_);
    summary.reportFile = reportFile_->path();
  }
  throwIfSet(arguments_.caller().stop);
  traces_.finish();
  files_.close();
  summary.totalSeconds = stopwatch_.seconds();
  return summary;
}

}  // namespace tilesim
