#include <algorithm>

#include <fmt/core.h>

#include "cli/commands.hpp"
#include "cli/data_flags.hpp"
#include "cli/runner.hpp"
#include "text/names.hpp"
#include "text/table.hpp"

namespace tilesim::cli {
namespace {

std::string flagFor(const Option& option) { return fmt::format("--{}", option.name); }

std::string placeholderFor(OptionKind kind) {
  if (kind == OptionKind::Switch) return "";
  if (kind == OptionKind::Word) return "NAME";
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
  return withRunFlags({dataFlags()},
                      {{"--verify", "", "also compare the result with the golden model"}});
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
  Names names = namesOf(operations(), &Operation::name);
  for (const Operation& operation : operations()) {
    if (!operation.alias.empty()) names.emplace_back(operation.alias);
  }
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
    arguments.forEach(flagFor(option), [&](const std::string& text) {
      settings.emplace(option.name, option.kind == OptionKind::Switch ? "true" : text);
    });
  }
  Job job{.operation = &operation, .options = {operation.options, settings}};
  readRunSettings(arguments, job);
  job.verification = arguments.has("--verify") ? Verification::Results : Verification::None;
  return job;
}

ExitStatus run(const Arguments& arguments, const Operation& operation) {
  const Stopwatch stopwatch;
  Job job = readJob(arguments, operation);
  std::vector<std::string> notes = readData(arguments, job);

  Runner runner(arguments, job, {{std::string(kOutputName), readOutputPath(arguments)}});
  const JobResult result = runner.simulate([&] { return runJob(job); });
  if (operation.warning != nullptr) {
    if (auto warning = operation.warning(job.options, job.type))
      notes.push_back(*std::move(warning));
  }

  Summary summary{.operation = operation.name,
                  .options = job.options.settings(),
                  .subject = fmt::format("{}: {} {}", operation.name, nameOf(job.type),
                                         describeShape(job.shape)),
                  .settings = job,
                  .statistics = result.statistics,
                  .seconds = result.seconds,
                  .comparedWith = job.verification == Verification::None ? "" : "golden model",
                  .mismatch = result.mismatch,
                  .rounding = result.rounding};
  return runner.report(summary, {&result.output, 1}, notes, stopwatch);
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
