#include <algorithm>
#include <cstdio>

#include <fmt/core.h>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/data_flags.hpp"
#include "cli/machine_flags.hpp"
#include "cli/progress_bar.hpp"
#include "cli/summary.hpp"
#include "cli/trace_files.hpp"
#include "io/npy.hpp"
#include "text/names.hpp"
#include "text/table.hpp"

namespace tilesim::cli {
namespace {

/// With steps of 10^9 cycles, the total still fits in 64 bits.
constexpr std::uint64_t kMaxRepeat = 1'000'000'000;

std::string flagFor(const Option& option) { return fmt::format("--{}", option.name); }

std::string placeholderFor(OptionKind kind) {
  if (kind == OptionKind::Type) return "TYPE";
  return kind == OptionKind::Extents ? "SHAPE" : "X";
}

FlagGroup operationFlags(const Operation& operation) {
  FlagGroup group{fmt::format("Options of {}", operation.name), {}};
  for (const Option& option : operation.options) {
    std::string help(option.help);
    if (!option.defaultValue.empty()) help += fmt::format(" (default {})", option.defaultValue);
    group.flags.push_back({flagFor(option), placeholderFor(option.kind), help});
  }
  return group;
}

std::vector<FlagGroup> commonFlags() {
  return {dataFlags(),
          {"The run",
           {{"--seed", "N", "64 bits, in decimal or hex (default 0)"},
            {"--modifier", "N", "32 more bits of seed (default 0)"},
            {"--stochastic-rounding", "", "round float16 results at random"},
            {"--nan-on-overflow", "", "float16 overflow gives NaN, not the largest value"},
            {"--repeat", "N", "simulate the operation N times"},
            {"--verify", "", "also compare the result with the golden model"},
            {"--json", "", "print the summary as JSON"}}},
          traceFlags(),
          targetFlags(),
          simulationFlags()};
}

Syntax syntaxOf(const Operation& operation) {
  Syntax syntax{fmt::format("run {}", operation.name), "",
                fmt::format("{}: {}.\nTypes: {}.", operation.name, operation.summary,
                            describeTypes(operation)),
                commonFlags()};
  syntax.groups.insert(syntax.groups.begin(), operationFlags(operation));
  return syntax;
}

std::string generalHelp() {
  Table table("ll");
  for (const Operation& operation : operations()) {
    table.add({fmt::format("  {}", operation.name), std::string(operation.summary)});
  }
  return helpText({"run", "OPERATION",
                   fmt::format("Simulates one of these, and prints its cycles by step:\n{}"
                               "'tilesim run OPERATION --help' adds its own options.",
                               table.text()),
                   commonFlags()});
}

/// The operation decides which options there are, so it is found before they are parsed. It comes
/// first, or else is the first word that names one.
const Operation* takeOperation(std::vector<std::string>& words) {
  const Names names = namesOf(operations(), &Operation::name);
  const bool comesFirst = !words.empty() && !words.front().starts_with('-');
  const auto word = comesFirst ? words.begin() : std::ranges::find_first_of(words, names);
  if (word == words.end()) return nullptr;
  const Operation& operation = findOperation(*word);
  words.erase(word);
  return &operation;
}

Job readJob(const Arguments& arguments, const Operation& operation) {
  if (!arguments.operands().empty()) {
    throw Error(fmt::format("unexpected '{}'; files go after --in or --out, and lists take commas",
                            arguments.operands().front()));
  }
  Settings settings;
  for (const Option& option : operation.options) {
    arguments.forEach(flagFor(option), [&](auto& text) { settings.emplace(option.name, text); });
  }
  Job job{.operation = &operation, .options = {operation.options, settings}};
  job.seed = arguments.number("--seed", 0);
  job.modifier = static_cast<std::uint32_t>(arguments.number("--modifier", 0, 0, UINT32_MAX));
  job.stochasticRounding = arguments.has("--stochastic-rounding");
  job.nanOnOverflow = arguments.has("--nan-on-overflow");
  job.repeat = arguments.number("--repeat", 1, 1, kMaxRepeat);
  job.target = readTarget(arguments);
  job.simulation = readSimulationOptions(arguments, job.target);
  job.verification = arguments.has("--verify") ? Verification::Results : Verification::None;
  return job;
}

/// The traces of a run that faults or is interrupted are kept: they show how far it got.
JobResult simulate(Job& job, TraceFiles& traces, OutputFile* output) {
  try {
    ProgressBar progress;
    job.observers = traces.observers();
    job.observers.push_back(&progress);
    JobResult result = runJob(job);
    job.observers.clear();
    if (output != nullptr) writeNpy(output->stream(), result.output);
    checkForInterrupt();
    return result;
  } catch (const TileFault&) {
    traces.keep();
    throw;
  } catch (const Interrupted&) {
    traces.keep();
    throw;
  }
}

ExitStatus run(const Arguments& arguments, const Operation& operation) {
  const Stopwatch stopwatch;
  Job job = readJob(arguments, operation);
  const std::vector<std::string> notes = readData(arguments, job);

  job.simulation.stop = &catchInterrupts();
  OutputFiles files;
  const auto outputPath = readOutputPath(arguments);
  OutputFile* const output = outputPath ? &files.open(*outputPath) : nullptr;
  TraceFiles traces(arguments, job.target, files);
  if (files.usesStandardOutput() && arguments.has("--json")) {
    throw Error("--json needs standard output to itself");
  }

  const JobResult result = simulate(job, traces, output);
  for (const std::string& note : notes) printNote(note);
  traces.finish();
  files.commit();

  const Summary summary{job, result, outputPath, arguments.values("--trace"), stopwatch.seconds()};
  if (files.usesStandardOutput()) {
    std::fputs(asTable(summary).c_str(), stderr);
  } else {
    print(arguments.has("--json") ? asJson(summary) : asTable(summary));
  }
  if (result.mismatch) printMessage(*result.mismatch);
  return result.mismatch ? ExitStatus::Failed : ExitStatus::Done;
}

}  // namespace

ExitStatus runCommand(Words words) {
  std::vector<std::string> rest(words.begin(), words.end());
  const Operation* const operation = takeOperation(rest);
  if (operation == nullptr) {
    if (asksForHelp(rest)) return done(generalHelp());
    throw Error(
        fmt::format("run needs an operation: {}", listOf(namesOf(operations(), &Operation::name))));
  }
  const Syntax syntax = syntaxOf(*operation);
  if (asksForHelp(rest)) return done(helpText(syntax));
  return run(Arguments(rest, syntax), *operation);
}

}  // namespace tilesim::cli
