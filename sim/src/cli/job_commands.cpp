// run, exec, debug and sweep: from words to a request, and from its result to the terminal.

#include <algorithm>
#include <cstdio>
#include <utility>

#include <fmt/core.h>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/debug_prompt.hpp"
#include "ir/onnx/onnx_model.hpp"
#include "report/recorder.hpp"
#include "run/sweep.hpp"

namespace tilesim::cli {
namespace {

/// A command's subject decides which options it has, so it is found before they are parsed.
struct JobCommand {
  Request request;
  Syntax syntax;
  std::vector<std::string> words;  // Without the subject's name.
};

bool namesSubject(const std::string& word) {
  return lowerCase(word).ends_with(".onnx") ||
         std::ranges::any_of(operations(), [&](const Operation& operation) {
           return word == operation.name || (!word.empty() && word == operation.alias);
         });
}

JobCommand forCodelet(const std::string& command, Words words) {
  return {
      {.subject = CodeletRequest()},
      {command, "FILE.S...",
       "Assembles and links the files, seeds the generators, and runs one vertex on each tile.\n"
       "There is one tile unless --tiles, --set or a target file says otherwise. For example:\n"
       "  tilesim exec scale.S --buffer in=x.npy --buffer 'out=float16[1024]' \\\n"
       "      --state ptr:in,span:out,f32:1.25 --out out=y.npy"},
      {words.begin(), words.end()}};
}

/// Good only for its help, which lists the choices after `purpose`.
JobCommand forAnySubject(const std::string& command, std::string_view purpose, Words words) {
  if (!asksForHelp(words)) {
    throw Error(fmt::format("{} needs MODEL.onnx or an operation: {}", command,
                            listOf(namesOf(operations(), &Operation::name))));
  }
  Table table("ll");
  for (const Operation& operation : operations()) {
    table.add({fmt::format("  {}", operation.name), std::string(operation.summary)});
  }
  table.add({"  MODEL.onnx", "an ONNX model"});
  if (command != "run") table.add({"  exec FILE.S...", "your own codelet"});
  static const Operation kAny;
  return {{.subject = OperationRequest{&kAny}},
          {command, "OPERATION",
           fmt::format("{}\n{}'tilesim {} CHOICE --help' shows its own options.", purpose,
                       table.text(), command)}};
}

/// The subject comes first, or else is the first word that names an operation or a model.
JobCommand chooseSubject(const std::string& command, std::string_view purpose, Words given) {
  std::vector<std::string> words(given.begin(), given.end());
  const bool comesFirst = !words.empty() && !words.front().starts_with('-');
  const auto word = comesFirst ? words.begin() : std::ranges::find_if(words, namesSubject);
  if (word == words.end()) return forAnySubject(command, purpose, words);
  if (word->find_first_of("./") != std::string::npos) {
    return {{.subject = ModelRequest()},
            {command, "MODEL.onnx",
             "Runs an ONNX model. Its symbolic dimensions come from the inputs."},
            words};
  }
  const Operation& operation = findOperation(*word);
  words.erase(word);
  return {{.subject = OperationRequest{&operation}},
          {fmt::format("{} {}", command, operation.name), "",
           fmt::format("{}: {}.\nTypes: {}.", operation.name, operation.summary,
                       describeTypes(operation))},
          words};
}

Arguments fillRequest(JobCommand& command, const Caller& caller) {
  Arguments arguments(command.words, command.syntax);
  const std::vector<std::string>& operands = arguments.operands();
  Request& request = command.request;
  auto* const model = std::get_if<ModelRequest>(&request.subject);
  const std::size_t allowed = model != nullptr ? 1 : 0;
  if (auto* codelet = std::get_if<CodeletRequest>(&request.subject)) {
    if (operands.empty()) {
      throw Error(
          fmt::format("{0} needs a file (see 'tilesim {0} --help')", command.syntax.command));
    }
    codelet->files.paths.assign(operands.begin(), operands.end());
  } else if (operands.size() > allowed) {
    throw Error(fmt::format("unexpected '{}'; files go after --in or --out, and lists take commas",
                            operands[allowed]));
  } else if (model != nullptr) {
    if (operands.empty()) throw Error("expected an operation or a model before the options");
    model->file = std::make_shared<onnx_import::OnnxModel>(InputFile(operands.front()));
  }
  request.settings.network = &caller.network;
  request.settings.simulation.stop = &interruptFlag();
  arguments.fill(request);
  return arguments;
}

void printFindings(std::span<const Finding> findings) {
  const std::size_t shown = std::min<std::size_t>(findings.size(), 20);
  for (const Finding& finding : findings.first(shown)) printMessage(finding.message);
  if (shown < findings.size()) {
    printMessage(
        fmt::format("and {} more findings; --json lists them all", findings.size() - shown));
  }
}

using Runner = std::function<Result(const Watchers&)>;

Summary runAndSave(const Runner& run, Recorder& recorder, const Stopwatch& sinceStart) {
  try {
    ProgressBar progress;
    Watchers watchers = recorder.watchers();
    watchers.observers.push_back(&progress);
    return recorder.save(run(watchers), sinceStart);
  } catch (const Error& error) {
    recorder.keepTraces(error);
    printFindings(recorder.findings());
    throw;
  }
}

void printAndCommit(const Summary& summary, Recorder& recorder, bool printsJson) {
  if (recorder.usesStandardOutput()) {
    std::fputs(asTable(summary).c_str(), stderr);
  } else {
    printUnlessReaderLeft(printsJson ? asJson(summary) : asTable(summary));
  }
  recorder.commit();
}

ExitStatus runOnce(JobCommand command, Words words, const Caller& caller) {
  command.syntax.groups = runOptions(command.request);
  if (asksForHelp(words)) return done(helpText(command.syntax));
  const Stopwatch stopwatch;
  const bool printsJson = fillRequest(command, caller).has("json");
  InputPaths inputs;
  Job job = prepare(command.request, inputs);
  if (caller.network.rank() != 0) {
    if (job.settings.network != nullptr) runJob(job);
    return ExitStatus::Done;
  }

  catchInterrupts();  // From here on there are drafts to remove.
  Recorder recorder(command.request, job, inputs, caller.notes);
  if (recorder.usesStandardOutput() && printsJson)
    throw Error("--json needs standard output to itself");
  const Summary summary = runAndSave(
      [&](const Watchers& watchers) { return runJob(job, watchers); }, recorder, stopwatch);
  printAndCommit(summary, recorder, printsJson);
  if (summary.mismatch) printMessage(*summary.mismatch);
  printFindings(recorder.findings());
  return summary.mismatch || !recorder.findings().empty() ? ExitStatus::Failed : ExitStatus::Done;
}

/// The word `exec` or `run` may come first, but the subject is enough to tell.
JobCommand chooseDebugSubject(Words words) {
  constexpr std::string_view kPurpose =
      "Stops one of these at the start of its own code, and takes gdb's commands from a prompt or\n"
      "from standard input. 'help' there lists them.";
  const std::string first = words.empty() ? "" : words.front();
  if (first == "exec") return forCodelet("debug exec", words.subspan(1));
  if (first == "run") return chooseSubject("debug", kPurpose, words.subspan(1));
  if (words.empty())
    throw Error("debug needs FILE.S, MODEL.onnx or an operation (see 'tilesim debug --help')");
  const bool isCodelet =
      first.starts_with('-')
          ? !asksForHelp(words.first(1)) && std::ranges::none_of(words, namesSubject)
          : !namesSubject(first) && first.find_first_of("./") != std::string::npos;
  return isCodelet ? forCodelet("debug", words) : chooseSubject("debug", kPurpose, words);
}

bool asksForSummary(const Recording& recording) {
  return !recording.outputs.empty() || !recording.traces.empty() || recording.report ||
         recording.randomStates || recording.profiles;
}

void sweepToStandardOutput(Sweep& sweep) {
  if (sweep.usesStandardOutput()) throw Error("without --csv, the rows need standard output");
  std::string heading = csvLine(sweep.columns());
  sweep.run([&](const SweepRow& row) { print(std::exchange(heading, "") + csvLine(row)); });
}

void sweepWithProgress(Sweep& sweep) {
  ProgressBar progress;
  double rows = 0;
  sweep.run([&](const SweepRow& /*row*/) {
    progress.onProgress(++rows / static_cast<double>(sweep.size()));
  });
}

}  // namespace

ExitStatus runCommand(Words words, const Caller& caller) {
  return runOnce(
      chooseSubject("run", "Simulates one of these, and prints its cycles by step:", words), words,
      caller);
}

ExitStatus execCommand(Words words, const Caller& caller) {
  return runOnce(forCodelet("exec", words), words, caller);
}

ExitStatus debugCommand(Words words, const Caller& caller) {
  JobCommand command = chooseDebugSubject(words);
  const Request& request = command.request;
  command.syntax.groups = runOptions(request);
  if (!std::holds_alternative<CodeletRequest>(request.subject)) {
    command.syntax.groups.push_back(
        {"The debugger", {{"replica", "N", "the chip to look into (default 0)"}}});
  }
  if (asksForHelp(words)) return done(helpText(command.syntax));
  const Arguments arguments = fillRequest(command, caller);
  InputPaths inputs;
  Job job = prepare(request, inputs);
  job.settings.network = nullptr;
  debug::Debugger::Options options{.checks = request.recording.checks,
                                   .findSource = std::bind_front(findSource, std::cref(request))};
  for (const std::string& value : arguments.values("replica")) {
    options.replica = static_cast<unsigned>(
        inContext("--replica", [&] { return parseUnsigned(value, 0, job.settings.replicas - 1); }));
  }

  // The files come from a run of their own. Only that one need be profiled or clocked for them.
  catchInterrupts();
  const SimulationOptions plain = job.settings.simulation;
  std::vector<std::string> notes;
  if (Recorder(request, job, inputs, notes).usesStandardOutput())
    throw Error("the debugger needs standard output to itself");
  job.settings.simulation = plain;
  debug::Debugger debugger(job, options);
  std::ranges::for_each(notes, printNote);

  const bool isRecorded =
      arguments.has("json") || request.exact || asksForSummary(request.recording);
  std::optional<std::uint64_t> saved;
  const ExitStatus status = runCommandLoop(debugger, [&] {
    if (!isRecorded || saved == debugger.revision()) return;
    const std::size_t known = job.notes.size();
    notes.clear();
    Recorder recorder(request, job, inputs, notes);
    const Runner run = [&](const Watchers& watchers) {
      return debug::runWithChanges(job, options.replica, debugger.changes(), watchers);
    };
    try {
      printAndCommit(runAndSave(run, recorder, {}), recorder, arguments.has("json"));
    } catch (const TileFault&) {  // NOLINT(bugprone-empty-catch): the stop has shown it.
    }
    job.settings.simulation = plain;
    std::ranges::for_each(std::span(notes).subspan(known), printNote);
    saved = debugger.revision();
  });
  if (isRecorded && !saved) printNote("the job did not reach its end, so nothing was saved");
  return status;
}

ExitStatus sweepCommand(Words words, const Caller& caller) {
  constexpr std::string_view kPurpose =
      "Simulates one of these at each point of a grid, and writes a row of CSV for each:";
  JobCommand command = !words.empty() && words.front() == "exec"
                           ? forCodelet("sweep exec", words.subspan(1))
                           : chooseSubject("sweep", kPurpose, words);
  command.syntax.groups = sweepOptions(command.request);
  if (asksForHelp(words)) return done(helpText(command.syntax));
  fillRequest(command, caller);

  catchInterrupts();
  Sweep sweep(command.request, caller.notes);
  command.request.recording.csv ? sweepWithProgress(sweep) : sweepToStandardOutput(sweep);
  if (sweep.failures() == 0) return ExitStatus::Done;
  printMessage(fmt::format("{} of {} points failed; their rows give the reasons", sweep.failures(),
                           sweep.size()));
  return ExitStatus::Failed;
}

}  // namespace tilesim::cli
