#include "tilesim/isa/program.hpp"

#include <fmt/core.h>

#include "tilesim/isa/error.hpp"

namespace tilesim {

void Program::requireRunsOn(Generation tile) const {
  for (const Bundle& bundle : bundles) {
    for (const auto* half : {&bundle.main, &bundle.aux}) {
      if (!*half || (*half)->opcode->isOn(tile)) continue;
      throw Error(fmt::format("{}: only {} has '{}'", describe((*half)->location),
                              tilesim::describe((*half)->opcode->generations),
                              disassemble(**half)));
    }
  }
}

}  // namespace tilesim
