#include "tilesim/sim/assembly_files.hpp"

#include <utility>

#include "compiler/entry_names.hpp"
#include "compiler/preprocessor.hpp"
#include "tilesim/codelets/code_image.hpp"

namespace tilesim {

Codelet loadCodelet(Codelet declaration, const AssemblyFiles& files, const Target& target) {
  target.validate();
  Codelet codelet = std::move(declaration);
  preprocessInto(codelet, files, target.workers);
  const Program program = assembleAlone(codelet, {target.workers, target.memoryBytes});
  const std::string asked = std::exchange(codelet.entry, findEntry(program, codelet.entry));
  if (codelet.name.empty()) codelet.name = asked.empty() ? entryNameOf(codelet.entry) : asked;
  codelet.validate();
  return codelet;
}

}  // namespace tilesim
