#include <fmt/core.h>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/progress_bar.hpp"
#include "cli/workload_choice.hpp"
#include "run/sweeper.hpp"
#include "support/csv.hpp"

namespace tilesim::cli {
namespace {

std::size_t sweepToStandardOutput(Sweeper& sweeper) {
  if (sweeper.usesStandardOutput()) throw Error("without --csv, the rows need standard output");
  std::string heading = csvLine(sweeper.columns());
  return sweeper.run(
      [&](const SweepRow& row) { print(std::exchange(heading, "") + csvLine(row)); });
}

std::size_t sweepWithProgress(Sweeper& sweeper) {
  ProgressBar progress;
  double rows = 0;
  return sweeper.run([&](const SweepRow& /*row*/) {
    progress.onProgress(++rows / static_cast<double>(sweeper.size()));
  });
}

}  // namespace

ExitStatus sweepCommand(Words words, const Caller& caller) {
  std::vector<std::string> rest(words.begin(), words.end());
  const Workload workload = chooseWorkload(
      "sweep",
      "Simulates one of these at each point of a grid, and writes a row of CSV for each:", rest);
  const Syntax syntax = sweepSyntax(workload);
  if (asksForHelp(rest)) return done(helpText(syntax));
  const Arguments arguments(rest, syntax, caller);
  catchInterrupts();
  Sweeper sweeper(arguments, workload);
  const std::size_t failures =
      arguments.has("--csv") ? sweepWithProgress(sweeper) : sweepToStandardOutput(sweeper);
  if (failures == 0) return ExitStatus::Done;
  printMessage(
      fmt::format("{} of {} points failed; their rows give the reasons", failures, sweeper.size()));
  return ExitStatus::Failed;
}

}  // namespace tilesim::cli
