#include <algorithm>
#include <cstdio>

#include <fmt/core.h>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/progress_bar.hpp"
#include "cli/workload_choice.hpp"
#include "report/runner.hpp"

namespace tilesim::cli {
namespace {

void printFindings(std::span<const Finding> findings) {
  const std::size_t shown = std::min<std::size_t>(findings.size(), 20);
  for (const Finding& finding : findings.first(shown)) printMessage(finding.message);
  if (shown < findings.size()) {
    printMessage(
        fmt::format("and {} more findings; --json lists them all", findings.size() - shown));
  }
}

Summary runWithProgress(Runner& runner) {
  try {
    ProgressBar progress;
    return runner.run({&progress});
  } catch (const Error&) {
    printFindings(runner.findings());
    throw;
  }
}

ExitStatus runOnce(const Syntax& syntax, Words words, const Caller& caller,
                   const Workload& workload) {
  if (asksForHelp(words)) return done(helpText(syntax));
  const Arguments arguments(words, syntax, caller);
  const Stopwatch stopwatch;
  PreparedJob job = workload.prepare(arguments);
  if (caller.network.rank() != 0) {
    if (job.spansRanks) job.run();
    return ExitStatus::Done;
  }
  catchInterrupts();  // From here on there are drafts to remove.
  Runner runner(arguments, std::move(job), stopwatch);
  const Summary summary = runWithProgress(runner);
  if (runner.usesStandardOutput()) {
    std::fputs(asTable(summary).c_str(), stderr);
  } else {
    printUnlessReaderLeft(arguments.has("--json") ? asJson(summary) : asTable(summary));
  }
  runner.commit();
  if (summary.mismatch) printMessage(*summary.mismatch);
  printFindings(runner.findings());
  return summary.mismatch || !runner.findings().empty() ? ExitStatus::Failed : ExitStatus::Done;
}

}  // namespace

ExitStatus runCommand(Words words, const Caller& caller) {
  std::vector<std::string> rest(words.begin(), words.end());
  const Workload workload =
      chooseWorkload("run", "Simulates one of these, and prints its cycles by step:", rest);
  return runOnce(runnerSyntax("run", workload), rest, caller, workload);
}

ExitStatus execCommand(Words words, const Caller& caller) {
  const Workload workload = codeletWorkload();
  return runOnce(runnerSyntax("exec", workload), words, caller, workload);
}

}  // namespace tilesim::cli
