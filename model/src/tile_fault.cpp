#include "tilesim/model/tile_fault.hpp"

#include <fmt/core.h>

namespace tilesim {

std::string describe(const FaultReport& report) {
  const std::string context = report.context == ContextId::Supervisor
                                  ? "supervisor"
                                  : fmt::format("worker {}", indexOf(report.context));
  const std::string place = report.source.empty()
                                ? fmt::format("pc {:#x}", report.pc)
                                : fmt::format("{} `{}`", report.source, report.instruction);
  return fmt::format("tile {}, {}, cycle {}, {}: {}: {}", indexOf(report.tile), context,
                     report.cycle, place, exceptionType(report.fault), describe(report.fault));
}

TileFault::TileFault(const FaultReport& report, const std::string& step)
    : Error(fmt::format("step '{}' halted on {}", step, describe(report))), report_(report) {}

TileFault::TileFault(const TileFault& fault, unsigned replica)
    : Error(fmt::format("replica {}: {}", replica, fault.what())), report_(fault.report_) {}

}  // namespace tilesim
