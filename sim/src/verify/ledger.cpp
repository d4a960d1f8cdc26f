#include "verify/ledger.hpp"

#include <algorithm>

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

void FindingLedger::merge(const FindingLedger& other) {
  for (const auto& each : other.entries_) {
    const Entry& entry = each.second;
    note(each.first, entry.site, entry.other, entry.count, [&] { return entry.explanation; });
  }
}

std::vector<Finding> FindingLedger::findings(const Program& program) const {
  std::vector<Finding> all;
  for (const auto& [key, entry] : entries_) {
    const auto& [site, other, explanation, count] = entry;
    const Finding::Kind kind = std::get<0>(key);
    std::string message =
        fmt::format("{}: {}: {}", nameOf(kind), describe(site, program), explanation);
    if (count > 1) message += fmt::format(" (the first of {})", count);
    all.push_back({kind, site.tile, site.context, site.cycle,
                   program.describe(site.instruction->location), std::move(message), count,
                   other != nullptr ? program.describe(other->location) : ""});
  }
  std::ranges::sort(all, {}, [](const Finding& finding) {
    return std::tie(finding.cycle, finding.tile, finding.kind, finding.message);
  });
  return all;
}

}  // namespace tilesim
