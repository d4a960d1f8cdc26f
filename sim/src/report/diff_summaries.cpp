#include <array>
#include <map>
#include <tuple>

#include "report/diff.hpp"
#include "report/summary.hpp"
#include "support/json_text.hpp"
#include "support/parse.hpp"
#include "support/text.hpp"

namespace tilesim {
namespace {

using SavedJson = nlohmann::json;

constexpr std::size_t kMaxSummaryBytes = std::size_t{256} << 20;

struct SavedStep {
  std::string name;
  std::string kind;
  std::uint64_t count = 0;
  std::uint64_t cycles = 0;
};

struct SavedSummary {
  std::vector<SavedStep> steps;
  std::uint64_t cycles = 0;
  std::uint64_t instructions = 0;
  /// What was run and on what, and how it rounded.
  std::map<std::string, std::string> facts;
};

void addFacts(SavedSummary& summary, const SavedJson& object) {
  for (const auto& [key, value] : object.items()) {
    if (value.is_primitive())
      summary.facts[key] = value.is_string() ? value : SavedJson(value.dump());
  }
}

SavedSummary interpret(const SavedJson& json) {
  if (json.contains("traceEvents")) throw Error("this is a timeline, not a summary from --json");
  requireFormat(json, kSummaryFormat);
  SavedSummary summary{{}, json.at("cycles").at("total"), json.at("instructions")};
  for (const SavedJson& step : json.at("steps")) {
    summary.steps.push_back(
        {step.at("name"), step.at("kind"), step.at("count"), step.at("cycles")});
  }
  addFacts(summary, json);
  for (const char* part : {"options", "target", "rounding"}) {
    addFacts(summary, json.value(part, SavedJson::object()));
  }
  for (const SavedJson& output : json.value("outputs", SavedJson::array())) {
    summary.facts["output " + output.at("name").get<std::string>()] =
        fmt::format("{} {} {}", output.at("type").get<std::string>(), output.at("shape").dump(),
                    output.contains("values") ? output["values"].dump() : "");
  }
  // One has a row of its own, and the others say only how the run was watched.
  for (const char* key : {"instructions", "random", "report", "verified"}) summary.facts.erase(key);
  return summary;
}

SavedSummary readSummary(LineReader& file) {
  std::string text;
  for (; file.peek(); file.advance()) {
    text += *file.peek() + '\n';
    if (text.size() <= kMaxSummaryBytes) continue;
    throw Error(fmt::format("{} is past the limit of {} bytes", file.name(), kMaxSummaryBytes));
  }
  SavedSummary summary;
  inContext(file.name(), [&] {
    interpretJson(text, "a summary", [&](const SavedJson& json) { summary = interpret(json); });
  });
  return summary;
}

using StepPair = std::array<const SavedStep*, 2>;

/// The nth step of some name and kind in one goes with the nth in the other.
std::vector<StepPair> pairUp(const std::array<SavedSummary, 2>& summaries) {
  std::vector<StepPair> pairs;
  std::map<std::tuple<std::string, std::string, std::size_t>, std::size_t> places;
  for (std::size_t side = 0; side < summaries.size(); ++side) {
    std::map<std::pair<std::string, std::string>, std::size_t> seen;
    for (const SavedStep& step : summaries[side].steps) {
      const std::size_t nth = seen[{step.name, step.kind}]++;
      const auto [place, isNew] = places.try_emplace({step.name, step.kind, nth}, pairs.size());
      if (isNew) pairs.emplace_back();
      pairs[place->second][side] = &step;
    }
  }
  return pairs;
}

std::string cellFor(const SavedStep* step) {
  if (step == nullptr) return "-";
  return grouped(step->cycles) + (step->count == 1 ? "" : " in " + grouped(step->count));
}

void addChange(Table& table, std::vector<std::string> cells, std::uint64_t a, std::uint64_t b) {
  if (a != b) {
    const std::string sign = b > a ? "+" : "-";
    const std::uint64_t change = b > a ? b - a : a - b;
    cells.insert(cells.end(), {sign + grouped(change), a == 0 ? "" : sign + percent(change, a)});
  }
  table.add(std::move(cells));
}

std::string describeFacts(SavedSummary a, SavedSummary b) {
  for (const auto& [key, value] : b.facts) a.facts.try_emplace(key, "-");
  Table table("lll");
  table.add({"", "A", "B"});
  for (const auto& [key, value] : a.facts) {
    const std::string& other = b.facts.try_emplace(key, "-").first->second;
    if (value != other) table.add({key, value, other});
  }
  return table.rows().size() == 1 ? "" : '\n' + table.text();
}

}  // namespace

Comparison compareSummaries(LineReader& first, LineReader& second) {
  const std::array summaries = {readSummary(first), readSummary(second)};
  const auto& [a, b] = summaries;
  bool differs = a.cycles != b.cycles || a.instructions != b.instructions;
  Table table("llrrrr");
  table.add({"step", "kind", "cycles in A", "cycles in B", "change"});
  for (const auto [before, after] : pairUp(summaries)) {
    const SavedStep& step = before != nullptr ? *before : *after;
    differs |= cellFor(before) != cellFor(after);
    addChange(table, {step.name, step.kind, cellFor(before), cellFor(after)},
              before != nullptr ? before->cycles : 0, after != nullptr ? after->cycles : 0);
  }
  addChange(table, {"total", "", grouped(a.cycles), grouped(b.cycles)}, a.cycles, b.cycles);
  addChange(table, {"instructions", "", grouped(a.instructions), grouped(b.instructions)},
            a.instructions, b.instructions);
  const std::string facts = describeFacts(a, b);
  return {differs || !facts.empty(), table.text() + facts};
}

}  // namespace tilesim
