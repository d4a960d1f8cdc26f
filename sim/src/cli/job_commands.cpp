// run, exec and sweep: from words to a request, and from its result to the terminal.

#include <algorithm>
#include <cstdio>
#include <utility>

#include <fmt/core.h>

#include "cli/commands.hpp"
#include "cli/console.hpp"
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
  if (command == "sweep") table.add({"  exec FILE.S...", "your own codelet"});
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
    if (operands.empty()) throw Error("exec needs a file (see 'tilesim exec --help')");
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

Summary runAndSave(const Job& job, Recorder& recorder, const Stopwatch& sinceStart) {
  try {
    ProgressBar progress;
    Watchers watchers = recorder.watchers();
    watchers.observers.push_back(&progress);
    return recorder.save(runJob(job, watchers), sinceStart);
  } catch (const Error& error) {
    recorder.keepTraces(error);
    printFindings(recorder.findings());
    throw;
  }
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
  const Summary summary = runAndSave(job, recorder, stopwatch);
  if (recorder.usesStandardOutput()) {
    std::fputs(asTable(summary).c_str(), stderr);
  } else {
    printUnlessReaderLeft(printsJson ? asJson(summary) : asTable(summary));
  }
  recorder.commit();
  if (summary.mismatch) printMessage(*summary.mismatch);
  printFindings(recorder.findings());
  return summary.mismatch || !recorder.findings().empty() ? ExitStatus::Failed : ExitStatus::Done;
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
