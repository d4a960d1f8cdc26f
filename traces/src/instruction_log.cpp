#include "tilesim/traces/instruction_log.hpp"

#include <ostream>

#include <fmt/format.h>

#include "issue_text.hpp"
#include "quoting.hpp"
#include "readable_issues.hpp"
#include "selection.hpp"

namespace tilesim {
namespace {

constexpr std::string_view kHeading =
    "# tilesim instruction log, format 1\n"
    "# cycle tile context pc instruction | effects\n";
constexpr std::string_view kReadableHeading =
    "# tilesim readable instruction log, format 1\n"
    "# cycle tile context line source | effects\n";

/// Where the effects start, unless the instruction is longer.
constexpr std::size_t kInstructionWidth = 40;
constexpr std::size_t kSourceWidth = 60;

void appendAccess(std::string& text, const MemoryAccess& access) {
  const auto out = std::back_inserter(text);
  const unsigned bits = access.bytes * 8U;
  fmt::format_to(out, " {}{}[{:#x}]=", access.isStore ? "st" : "ld", bits, access.address);
  if (bits > 64) {
    fmt::format_to(out, "{:#018x}{:016x}", access.data[1], access.data[0]);
  } else {
    fmt::format_to(out, "0x{:0{}x}", access.data[0] & (~std::uint64_t{0} >> (64 - bits)), bits / 4);
  }
}

std::string describeData(const Effects& effects) {
  std::string text;
  const auto out = std::back_inserter(text);
  for (const RegisterWrite& write : effects.registers) {
    fmt::format_to(out, " {}={:#010x}", reg::nameOf(write.reg), write.value);
  }
  for (const MemoryAccess& access : effects.memory) appendAccess(text, access);
  return text;
}

std::string describeDrawsAndFault(const Effects& effects) {
  std::string text;
  const auto out = std::back_inserter(text);
  if (const auto& bits = effects.draw) {
    fmt::format_to(out, " draw={:#018x},{:#018x}", bits->r0, bits->r1);
  }
  if (const auto& state = effects.generator) {
    fmt::format_to(out, " prng={:#018x},{:#018x}", state->s0, state->s1);
  }
  if (effects.fault) fmt::format_to(out, " fault={}", exceptionType(effects.fault));
  return text;
}

class InstructionLog final : public Trace {
 public:
  /// It is the readable one if it has a finder.
  InstructionLog(std::ostream& out, const TraceFilter& filter, SourceFinder find = {})
      : out_(out),
        selection_(withDefaultTile(filter)),
        find_(std::move(find)),
        heading_(find_ ? kReadableHeading : kHeading) {}

  Interest interestIn(TileId tile) const override { return {.issues = selection_.has(tile)}; }

  void onStart(const Target& /*target*/, const Program& program) override {
    out_ << std::exchange(heading_, "");
    disassembly_.clear();
    if (find_) readable_.emplace(program, find_);
  }

  void onIssue(const IssueEvent& event) override {
    if (!selection_.has(event.tile) || !selection_.has(event.cycle)) return;
    if (event.cycle != cycle_) writeCycle();
    cycle_ = event.cycle;
    lines_.emplace_back(event.tile, lineFor(event));
  }

  void onPhase(const PhaseEvent& event) override {
    writeCycle();
    if (!selection_.overlaps(event.begin, event.end)) return;
    out_ << fmt::format("# end of {} {}: cycles [{}, {})\n", nameOf(event.phase), quote(event.name),
                        event.begin, event.end);
  }

  /// The first is the one that the run reports. Which others arrive depends on the other observers.
  void onFault(const FaultReport& report) override {
    writeCycle();
    if (!std::exchange(hasFault_, true)) out_ << "# fault " << quote(describe(report)) << '\n';
  }

  void finish() override {
    out_ << heading_;
    writeCycle();
  }

 private:
  std::string lineFor(const IssueEvent& event) {
    const auto& [tile, context, cycle, bundle, effects] = event;
    const std::string did =
        (readable_ ? readable_->describeData(bundle, effects) : describeData(effects)) +
        describeDrawsAndFault(effects);
    const std::size_t width = did.empty() ? 0 : (readable_ ? kSourceWidth : kInstructionWidth);
    return fmt::format("{:8} {:4} {:2} {}{:{}}{}{}\n", cycle, indexOf(tile), shortNameOf(context),
                       readable_ ? "" : fmt::format("{:#x}  ", bundle.address),
                       readable_ ? readable_->textOf(bundle) : disassembly_.of(bundle), width,
                       did.empty() ? "" : " |", did);
  }

  /// The tiles of one cycle arrive in an order that depends on how each is simulated.
  void writeCycle() {
    std::ranges::sort(lines_, {}, &Line::first);
    for (const Line& line : lines_) out_ << line.second;
    lines_.clear();
  }

  using Line = std::pair<TileId, std::string>;

  std::ostream& out_;
  Selection selection_;
  SourceFinder find_;
  std::string_view heading_;  // Empty once written.
  std::optional<ReadableIssues> readable_;
  Disassembly disassembly_;
  bool hasFault_ = false;
  Cycles cycle_ = 0;
  std::vector<Line> lines_;  // Of that cycle.
};

}  // namespace

std::unique_ptr<Trace> makeInstructionLog(std::ostream& out, const TraceFilter& filter) {
  return std::make_unique<InstructionLog>(out, filter);
}

std::unique_ptr<Trace> makeReadableLog(std::ostream& out, SourceFinder find,
                                       const TraceFilter& filter) {
  if (!find) find = [](const std::string&) { return std::nullopt; };
  return std::make_unique<InstructionLog>(out, filter, std::move(find));
}

}  // namespace tilesim
