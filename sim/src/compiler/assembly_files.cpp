#include "tilesim/sim/assembly_files.hpp"

#include <algorithm>
#include <utility>

#include "compiler/entry_names.hpp"
#include "compiler/preprocessor.hpp"
#include "tilesim/codelets/code_image.hpp"

namespace tilesim {
namespace {

/// Code that does not cannot find a stack, so it keeps that memory for its buffers.
bool readsWorkerBase(const Program& program) {
  return std::ranges::any_of(program.bundles, [](const Bundle& bundle) {
    return bundle.main && (bundle.main->reads() >> reg::kWorkerBase & 1) != 0;
  });
}

}  // namespace

Codelet loadCodelet(Codelet declaration, const AssemblyFiles& files, const Target& target) {
  target.validate();
  Codelet codelet = std::move(declaration);
  preprocessInto(codelet, files, target.workers);
  Program program = assembleAlone(codelet, {target.workers, target.memoryBytes});
  program.labels.resize(files.paths.size());  // No run-time routine is an entry.
  if (!codelet.stackBytes && readsWorkerBase(program)) codelet.stackBytes = kWorkerStackBytes;
  const std::string asked = std::exchange(codelet.entry, findEntry(program, codelet.entry));
  if (codelet.name.empty()) codelet.name = asked.empty() ? entryNameOf(codelet.entry) : asked;
  codelet.validate();
  return codelet;
}

}  // namespace tilesim
