// What goes on a run's page.

#include <algorithm>
#include <functional>
#include <tuple>

#include "compiler/compiler.hpp"
#include "report/page_views.hpp"

namespace tilesim {
namespace {

void addChecks(std::vector<ReportVerdict>& verdicts, const Summary& summary) {
  using enum ReportVerdict::Kind;
  const std::optional<Authority> authority = summary.job.authority();
  if (summary.mismatch) {
    verdicts.push_back({Failure, "Mismatch", {*summary.mismatch}});
  } else if (authority == Authority::GuardBytes) {
    verdicts.push_back({Success, "The guard bytes are intact"});
  } else if (authority) {
    const std::string_view against =
        authority == Authority::Expected ? "expected values" : nameOf(*authority);
    const RunSettings& settings = summary.job.settings;
    const auto tolerance = settings.verifies ? std::nullopt : settings.tolerance;
    verdicts.push_back(
        {Success, fmt::format("Matches the {}, {}", against,
                              tolerance ? fmt::format("within rtol {} and atol {}",
                                                      tolerance->relative, tolerance->absolute)
                                        : "bit for bit")});
  }
  if (!summary.findings) return;
  const std::vector<Finding>& findings = *summary.findings;
  ReportVerdict check{findings.empty() ? Success : Failure,
                      findings.empty() ? "No findings" : counted(findings.size(), "finding"),
                      namesOf(findings, &Finding::message)};
  if (summary.ignoredFindings != 0)
    check.text += fmt::format("; {} ignored", summary.ignoredFindings);
  verdicts.insert(findings.empty() || summary.mismatch ? verdicts.end() : verdicts.begin(), check);
}

constexpr const char* kTables = "vertices";

/// A long program has small tables for each step, and uses the same bytes for one value after
/// another. So tables that lie together become one region, and so do values in just the same place.
std::vector<MemoryRegion> joined(std::vector<MemoryRegion> sorted) {
  std::vector<MemoryRegion> regions;
  for (auto next = sorted.begin(); next != sorted.end();) {
    MemoryRegion& region = regions.emplace_back(std::move(*next++));
    std::uint64_t others = 0;
    for (; next != sorted.end() && next->kind == region.kind; ++next) {
      if (region.kind == kTables && next->begin < region.begin + region.bytes + kMaxAlignment) {
        region.bytes = next->begin + next->bytes - region.begin;
      } else if (next->begin == region.begin && next->bytes == region.bytes) {
        ++others;
      } else {
        break;
      }
    }
    if (others > 0) region.name += fmt::format(", and {} in turn", counted(others, "other"));
  }
  return regions;
}

std::vector<MemoryRegion> regionsOf(const Executable& executable, TileId tile) {
  const Address stacks = executable.tile.stackOf(0);
  std::vector<MemoryRegion> all = {
      {"code", "code and its data", kMemoryBase, executable.code->end - kMemoryBase},
      {"stacks", "stacks and scratch", stacks, kMemoryBase + executable.tile.memoryBytes - stacks}};
  for (const Block& block : executable.blocks) {
    const Block::OnTile* part = block.findOn(indexOf(tile));
    if (part == nullptr) continue;
    all.push_back({block.kind == Block::Kind::Variable    ? "variables"
                   : block.kind == Block::Kind::Temporary ? "temporaries"
                                                          : kTables,
                   block.kind == Block::Kind::Table ? "states and tables" : block.description,
                   executable.addresses[{part->id, 0}].address,
                   executable.bufferBytes[static_cast<std::size_t>(part->id)]});
  }
  std::erase_if(all, [](const MemoryRegion& region) { return region.bytes == 0; });
  std::ranges::sort(all, {}, [](const MemoryRegion& region) {
    return std::tie(region.begin, region.bytes, region.kind, region.name);
  });
  return joined(std::move(all));
}

}  // namespace

void writeReport(std::ostream& out, const Request& request, const Summary& summary,
                 const Report& watcher) {
  ReportContents contents{.title = summary.job.subject,
                          .statistics = summary.statistics,
                          .source = summary.source,
                          .settings = request.describe(),
                          .chip = summary.job.settings.replicas > 1 ? "replica 0" : ""};
  if (const auto& executable = summary.executable) {
    contents.memoryOf = std::bind_front(regionsOf, std::cref(*executable));
  }
  addChecks(contents.verdicts, summary);
  if (summary.rounding) addErrorViews(contents, summary);
  // An operation that rounds is judged by its errors.
  if (!summary.rounding || !std::holds_alternative<OperationRequest>(request.subject))
    addValueViews(contents, summary);
  for (const auto* notes : {&summary.job.notes, &summary.notes, &summary.idleNotes}) {
    for (const std::string& note : *notes)
      contents.verdicts.push_back({ReportVerdict::Kind::Note, note});
  }

  addTable(contents.tables, "Generator states", labelsOf(summary));
  addTable(contents.tables, "Buffers", placesOf(summary));
  if (const auto& profile = summary.statistics.profile) {
    contents.tables.push_back({"The units' work", {}, unitTable(profile->units).rows()});
  }
  contents.tables.push_back({"The summary", {}, factsOf(summary).rows()});
  watcher.write(out, contents);
}

}  // namespace tilesim
