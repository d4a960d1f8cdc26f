// What goes on a run's page.

#include <algorithm>

#include "compiler/compiler.hpp"
#include "report/page_views.hpp"

namespace tilesim {
namespace {

void addChecks(std::vector<ReportVerdict>& verdicts, const Summary& summary) {
  using enum ReportVerdict::Kind;
  const std::string_view authority = summary.job.authority();
  const std::string_view against = authority == "expected" ? "expected values" : authority;
  if (summary.mismatch) {
    verdicts.push_back({Failure, "Mismatch", {*summary.mismatch}});
  } else if (authority == "guard bytes") {
    verdicts.push_back({Success, "The guard bytes are intact"});
  } else if (!authority.empty()) {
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

/// Each step has a few small tables, so those that lie together make one region.
std::vector<MemoryRegion> regionsOf(const Executable& executable, TileId tile) {
  constexpr const char* kTables = "vertices";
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
  std::ranges::stable_sort(all, {}, &MemoryRegion::begin);

  std::vector<MemoryRegion> joined;
  for (MemoryRegion& region : all) {
    MemoryRegion* last = joined.empty() ? nullptr : &joined.back();
    if (last != nullptr && last->kind == kTables && region.kind == kTables &&
        region.begin < last->begin + last->bytes + kMaxAlignment) {
      last->bytes = region.begin + region.bytes - last->begin;
    } else {
      joined.push_back(std::move(region));
    }
  }
  return joined;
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
