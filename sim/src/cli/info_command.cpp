#include <array>
#include <cmath>

#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/machine_flags.hpp"
#include "ops/formats/spelling.hpp"
#include "ops/operation.hpp"
#include "run/target_file.hpp"
#include "support/names.hpp"
#include "support/table.hpp"
#include "tilesim/codelets/builtins.hpp"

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
         "which may also\nset subnormals, inf, specials, negative-zero and ieee.\n";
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

std::string nameOf(VertexKind kind) {
  if (kind == VertexKind::Vertex) return "vertex";
  return kind == VertexKind::MultiVertex ? "multi" : "supervisor";
}

std::string describeCodelets(const Target& /*target*/) {
  Table table("llll");
  table.add({"codelet", "kind", "source", "fields"});
  for (const Codelet& codelet : builtinCodelets()) {
    table.add({codelet.name, nameOf(codelet.kind), codelet.source.name,
               fmt::to_string(fmt::join(namesOf(codelet.fields, &Field::name), ", "))});
  }
  return table.text();
}

std::string describeTarget(const Target& target) {
  Table parameters("lrll");
  parameters.add({"parameter", "value", "basis", "meaning"});
  for (const TargetParameter& parameter : targetParameters()) {
    const bool isDefault = parameter.valueIn(target) == parameter.valueIn({});
    parameters.add({std::string(parameter.key), parameter.textIn(target),
                    std::string(isDefault ? nameOf(parameter.basis) : "set by you"),
                    std::string(parameter.meaning)});
  }
  Table behaviours("ll");
  behaviours.add({"basis", "behaviour"});
  for (const ModelledBehaviour& behaviour : modelledBehaviours()) {
    behaviours.add({std::string(nameOf(behaviour.basis)), std::string(behaviour.description)});
  }
  return parameters.text() + '\n' + behaviours.text();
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
  FlagGroup flags = targetFlags();
  flags.flags.push_back({"--json", "", "with 'target': print a file that --target reads"});
  return {"info", "[TOPIC]", "Lists what tilesim has:\n" + listTopics(), {flags}};
}

}  // namespace

ExitStatus infoCommand(Words words, const Caller& caller) {
  if (asksForHelp(words)) return done(helpText(infoSyntax()));
  const Arguments arguments(words, infoSyntax(), caller);
  const Target target = readTarget(arguments);
  const std::vector<std::string>& operands = arguments.operands();
  if (operands.size() > 1) throw Error("info takes one topic");
  const Topic* const topic =
      operands.empty() ? nullptr : &findNamed("topic", operands[0], kTopics, &Topic::name);
  if (!arguments.has("--json"))
    return done(topic != nullptr ? topic->describe(target) : listTopics());
  if (topic == nullptr || topic->name != "target") throw Error("--json is for 'info target' only");
  return done(targetFileText(target));
}

}  // namespace tilesim::cli
