// info, asm, diff and vectors: the commands that simulate nothing.

#include <array>
#include <cmath>

#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "compiler/preprocessor.hpp"
#include "ops/formats/spelling.hpp"
#include "ops/operation.hpp"
#include "report/diff.hpp"
#include "run/stored_settings.hpp"
#include "support/text.hpp"
#include "tilesim/codelets/builtins.hpp"
#include "tilesim/codelets/code_image.hpp"
#include "tilesim/isa/listing.hpp"
#include "verify/unit_vectors.hpp"

namespace tilesim::cli {
namespace {

std::string describeOperations(const Target& /*target*/) {
  std::vector<std::string> paragraphs;
  for (const Operation& operation : operations()) {
    Table table("lll");
    table.add({"  types", "", describeTypes(operation)});
    for (const Option& option : operation.options) {
      table.add({fmt::format("  --{}", option.name), std::string(option.defaultValue),
                 std::string(option.help)});
    }
    paragraphs.push_back(
        fmt::format("{}: {}\n{}", operation.name, operation.summary, table.text()));
  }
  return fmt::to_string(fmt::join(paragraphs, "\n"));
}

std::string describeFormats(const Target& /*target*/) {
  Table table("lrrrrrrll");
  table.add({"format", "e", "m", "bias", "largest", "smallest normal", "smallest", "overflow",
             "specials"});
  for (const auto& [name, format] : namedFormats()) {
    const char* const overflow = format.hasNan() ? "NaN" : "largest";
    table.add(
        {name, std::to_string(format.exponentBits), std::to_string(format.fractionBits),
         std::to_string(format.bias), fmt::format("{:.7g}", format.largest()),
         fmt::format("2^{}", 1 - format.bias), fmt::format("2^{}", std::ilogb(format.quantumAt(0))),
         format.hasInfinity() ? "infinity" : overflow, std::string(nameOf(format.specialCodes))});
  }
  return table.text() +
         "\nml_dtypes' spellings work too, such as float8_e4m3fn. binary8pNse and binary8pNsf are "
         "P3109's\nsigned extended and finite formats. Any other is a list, such as "
         "e=4,m=3,bias=7, "
         "which may also\nset subnormals, inf, specials, negative-zero and ieee; or float32.\n" +
         fmt::format("\nquantise and unpack also take OCP's MX formats, in blocks of {}:\n{}.\n",
                     kMxBlockSize, fmt::join(mxFormatNames(), ", "));
}

std::string describeInstructions(const Target& target) {
  Table table("llrll");
  table.add({"mnemonic", "pipe", "slots", "operands", "meaning"});
  for (const Opcode& opcode : instructionTable()) {
    // A line for each form of the operands.
    std::vector<std::string> row = {
        std::string(opcode.mnemonic), opcode.pipe == Pipe::Main ? "main" : "aux",
        std::to_string(target.slots.at(static_cast<std::size_t>(opcode.latency))), "",
        std::string(opcode.summary)};
    if (opcode.generations != generation::kAll)
      row.back() += fmt::format("; only on {}", tilesim::describe(opcode.generations));
    std::string_view forms = opcode.syntax;
    do {
      const std::string_view form = forms.substr(0, forms.find(';'));
      row[3] = form.substr(form.starts_with(' ') ? 1 : 0);
      table.add(std::exchange(row, std::vector<std::string>(row.size())));
      forms.remove_prefix(std::min(form.size() + 1, forms.size()));
    } while (!forms.empty());
  }
  return table.text() +
         "\nm and a are main and aux registers, M and A pairs, and Q four aux registers. zN and sN "
         "are\nunsigned and signed N-bit constants. = marks an operand that is written, and & one "
         "that is\nread and written.\n";
}

std::string describeCodelets(const Target& /*target*/) {
  Table table("llll");
  table.add({"codelet", "kind", "source", "fields"});
  for (const Codelet& codelet : builtinCodelets()) {
    table.add({codelet.name, std::string(nameOf(codelet.kind)), codelet.source.name,
               fmt::to_string(fmt::join(namesOf(codelet.fields, &Field::name), ", "))});
  }
  return table.text();
}

std::string describeTarget(const Target& target) {
  Table chips("llr");
  chips.add({"--target", "generation", "clock.mhz"});
  Target built;  // The named chip that this one was made from.
  for (const auto& [name, chip] : namedTargets()) {
    chips.add({std::string(name), findParameter("generation").textIn(chip),
               std::to_string(chip.clockMegahertz)});
    if (chip.generation == target.generation && chip.clockMegahertz == target.clockMegahertz)
      built = chip;
  }
  Table parameters("lrll");
  parameters.add({"parameter", "value", "basis", "meaning"});
  for (const TargetParameter& parameter : targetParameters()) {
    const bool isDefault = parameter.valueIn(target) == parameter.valueIn(built);
    parameters.add({std::string(parameter.key), parameter.textIn(target),
                    std::string(isDefault ? nameOf(parameter.basis) : "set by you"),
                    std::string(parameter.meaning)});
  }
  Table behaviours("ll");
  behaviours.add({"basis", "behaviour"});
  for (const ModelledBehaviour& behaviour : modelledBehaviours()) {
    behaviours.add({std::string(nameOf(behaviour.basis)), std::string(behaviour.description)});
  }
  return parameters.text() + '\n' + behaviours.text() + '\n' + chips.text();
}

struct Topic {
  std::string_view name;
  std::string_view summary;
  std::string (*describe)(const Target&);
};

constexpr std::array<Topic, 5> kTopics = {{
    {"ops", "the operations of 'run', with their options and defaults", describeOperations},
    {"formats", "the named float formats of 'quantise' and 'unpack'", describeFormats},
    {"instructions", "the instruction set", describeInstructions},
    {"codelets", "the built-in codelets", describeCodelets},
    {"target", "each parameter and behaviour, and how far it can be trusted", describeTarget},
}};

std::string listTopics() {
  Table table("ll");
  for (const Topic& topic : kTopics) {
    table.add({fmt::format("  tilesim info {}", topic.name), std::string(topic.summary)});
  }
  return table.text();
}

Syntax infoSyntax() {
  OptionGroup flags = targetOptions();
  flags.options.push_back({"json", "", "with 'target': print a file that --target reads"});
  return {"info", "[TOPIC]", "Lists what tilesim has:\n" + listTopics(), {flags}};
}

Syntax asmSyntax() {
  return {
      "asm",
      "FILE.S...|CODELET",
      "Assembles and links the files, and lists addresses, bundles and the slots of each loop.\n"
      "The C preprocessor runs first, with __IPU__, __IPU_ARCH_VERSION__ and CTXT_WORKERS "
      "defined.\nA built-in codelet is listed by its name, from 'tilesim info codelets'.",
      {preprocessorOptions(), targetOptions()}};
}

bool namesACodelet(const std::string& operand) {
  return operand.find_first_of("./") == std::string::npos && !std::filesystem::exists(operand);
}

/// At the addresses that it has on a tile, but without the dispatch loop that comes before it.
Program assembleBuiltin(std::string_view name, const Target& target) {
  const Codelet& codelet = findNamed("codelet", name, builtinCodelets(), &Codelet::name);
  const TileParameters tile = {target.workers, target.memoryBytes};
  const std::size_t dispatchBundles = CodeImage({}, tile).program()->bundles.size();
  Program program = *CodeImage({&codelet, 1}, tile).program();
  program.bundles.erase(program.bundles.begin(),
                        program.bundles.begin() + static_cast<std::ptrdiff_t>(dispatchBundles));
  program.labels.erase(program.labels.begin());
  return program;
}

Program assembleOperands(const std::vector<std::string>& operands, AssemblyFiles files,
                         const Target& target) {
  if (operands.empty()) throw Error("asm needs a file, or the name of a built-in codelet");
  if (operands.size() == 1 && namesACodelet(operands[0])) {
    return assembleBuiltin(operands[0], target);
  }
  Codelet codelet;
  files.paths.assign(operands.begin(), operands.end());
  preprocessInto(codelet, files, target);
  Program program = assembleAlone(codelet, {.workers = target.workers,
                                            .memoryBytes = target.memoryBytes,
                                            .workerStackBytes = kWorkerStackBytes});
  program.requireRunsOn(target.generation);
  return program;
}

}  // namespace

ExitStatus infoCommand(Words words, const Caller& /*caller*/) {
  if (asksForHelp(words)) return done(helpText(infoSyntax()));
  const Arguments arguments(words, infoSyntax());
  Request request;
  arguments.fill(request);
  const Target target = request.resolve().target;
  const std::vector<std::string>& operands = arguments.operands();
  if (operands.size() > 1) throw Error("info takes one topic");
  const Topic* const topic =
      operands.empty() ? nullptr : &findNamed("topic", operands[0], kTopics, &Topic::name);
  if (!arguments.has("json"))
    return done(topic != nullptr ? topic->describe(target) : listTopics());
  if (topic == nullptr || topic->name != "target") throw Error("--json is for 'info target' only");
  return done(targetFileText(target));
}

ExitStatus asmCommand(Words words, const Caller& caller) {
  if (asksForHelp(words)) return done(helpText(asmSyntax()));
  const Arguments arguments(words, asmSyntax());
  Request request{.subject = CodeletRequest()};
  arguments.fill(request);
  AssemblyFiles& files = std::get<CodeletRequest>(request.subject).files;
  files.onWarning = [&](std::string_view line) { caller.notes.emplace_back(line); };
  const Target target = request.resolve().target;
  return done(listing(assembleOperands(arguments.operands(), files, target),
                      {target.slots, target.misalignedBranchSlots}));
}

ExitStatus diffCommand(Words words, const Caller& /*caller*/) {
  const Syntax syntax = {
      "diff",
      "A B",
      "Shows where two instruction logs first differ, or the change in each step between two\n"
      "summaries from --json. The exit status is 1 if they differ.",
      {{"Options",
        {{"ignore-cycles", "", "compare each context's instructions and effects, in order"}}}}};
  if (asksForHelp(words)) return done(helpText(syntax));
  const Arguments arguments(words, syntax);
  const std::vector<std::string>& files = arguments.operands();
  if (files.size() != 2) throw Error("diff needs two files (see 'tilesim diff --help')");
  const Comparison comparison = compareFiles(files[0], files[1], arguments.has("ignore-cycles"));
  print(comparison.text);
  return comparison.differs ? ExitStatus::Failed : ExitStatus::Done;
}

ExitStatus vectorsCommand(Words words, const Caller& /*caller*/) {
  static constexpr std::size_t kMostVectors = 1'000'000;
  std::size_t count = 1000;
  const OptionGroup own = {
      "The random vectors",
      {{"count", "N", "how many follow the corner cases, up to a million (default 1000)",
        [&](Request&, const Setting& value) { count = value.whole(0, kMostVectors); }},
       {"seed", "N", "chooses them (default 0)",
        [](Request& request, const Setting& value) { request.settings.seed = value.whole(); }}}};
  const Syntax syntax = {"vectors",
                         "generator|rmask|rounding",
                         "Prints a unit's inputs and outputs for Verilog's $readmemh: its corner "
                         "cases, and then\nrandom ones. The file's header explains the columns.",
                         {own, targetOptions()}};
  if (asksForHelp(words)) return done(helpText(syntax));
  const Arguments arguments(words, syntax);
  Request request;
  arguments.fill(request);
  if (arguments.operands().size() != 1) {
    throw Error("vectors needs one unit: generator, rmask or rounding");
  }
  const RunSettings settings = request.resolve();
  printUnlessReaderLeft(
      unitVectors(arguments.operands()[0], settings.target.units, settings.seed, count));
  return ExitStatus::Done;
}

}  // namespace tilesim::cli
