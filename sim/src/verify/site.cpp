#include "verify/site.hpp"

#include <fmt/core.h>

namespace tilesim {

std::string describe(ContextId context) {
  return context == ContextId::Supervisor ? "the supervisor"
                                          : fmt::format("worker {}", indexOf(context));
}

std::string describe(const Site& site, const Program& program) {
  return fmt::format("tile {}, {}, cycle {}, {} `{}`", indexOf(site.tile), describe(site.context),
                     site.cycle, program.describe(site.instruction->location),
                     disassemble(*site.instruction));
}

}  // namespace tilesim
