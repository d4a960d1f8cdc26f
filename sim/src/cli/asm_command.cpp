#include "cli/assembly_flags.hpp"
#include "cli/commands.hpp"
#include "cli/machine_flags.hpp"
#include "compiler/preprocessor.hpp"
#include "support/names.hpp"
#include "tilesim/codelets/builtins.hpp"
#include "tilesim/codelets/code_image.hpp"
#include "tilesim/isa/listing.hpp"

namespace tilesim::cli {
namespace {

Syntax asmSyntax() {
  return {
      "asm",
      "FILE.S...|CODELET",
      "Assembles and links the files, and lists addresses, bundles and the slots of each loop.\n"
      "The C preprocessor runs first, with __IPU__, __IPU_ARCH_VERSION__ and CTXT_WORKERS "
      "defined.\nA built-in codelet is listed by its name, from 'tilesim info codelets'.",
      {preprocessorFlags(), targetFlags()}};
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

Program assembleOperands(const Arguments& arguments, const Target& target) {
  const std::vector<std::string>& operands = arguments.operands();
  if (operands.empty()) throw Error("asm needs a file, or the name of a built-in codelet");
  if (operands.size() == 1 && namesACodelet(operands[0])) {
    return assembleBuiltin(operands[0], target);
  }
  Codelet codelet;
  preprocessInto(codelet, readAssemblyFiles(arguments), target.workers);
  return assembleAlone(codelet, {.workers = target.workers,
                                 .memoryBytes = target.memoryBytes,
                                 .workerStackBytes = kWorkerStackBytes});
}

}  // namespace

ExitStatus asmCommand(Words words, const Caller& caller) {
  if (asksForHelp(words)) return done(helpText(asmSyntax()));
  const Arguments arguments(words, asmSyntax(), caller);
  const Target target = readTarget(arguments);
  return done(
      listing(assembleOperands(arguments, target), {target.slots, target.misalignedBranchSlots}));
}

}  // namespace tilesim::cli
