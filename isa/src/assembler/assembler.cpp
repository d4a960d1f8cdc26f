#include "tilesim/isa/assembler.hpp"

#include "assembler/expander.hpp"
#include "assembler/linker.hpp"
#include "tilesim/isa/default_float_mode.hpp"

namespace tilesim {

Program assemble(std::span<const Source> sources, const AssemblyOptions& options) {
  const DefaultFloatMode hostMode;
  assembly::Diagnostics diagnostics;
  std::deque<assembly::Object> objects;
  for (const Source& source : sources) {
    assembly::expand(source, options, diagnostics, objects.emplace_back(diagnostics));
  }
  return assembly::link(objects, diagnostics);
}

}  // namespace tilesim
