#include "tilesim/traces/instruction_log.hpp"

#include <ostream>

#include <fmt/format.h>

#include "issue_text.hpp"
#include "quoting.hpp"
#include "selection.hpp"

namespace tilesim {
namespace {

constexpr std::string_view kHeading =
    "# tilesim instruction log, format 1\n"
    "# cycle tile context pc instruction | effects\n";

/// Where the effects start, unless the instruction is longer.
constexpr std::size_t kInstructionWidth = 40;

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

std::string describe(const Effects& effects) {
  std::string text;
  const auto out = std::back_inserter(text);
  for (const RegisterWrite& write : effects.registers) {
    fmt::format_to(out, " {}={:#010x}", reg::nameOf(write.reg), write.value);
  }
  for (const MemoryAccess& access : effects.memory) appendAccess(text, access);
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
  InstructionLog(std::ostream& out, const TraceFilter& filter)
      : out_(out), selection_(withDefaultTile(filter)) {}

  Interest interestIn(TileId tile) const override { return {.issues = selection_.has(tile)}; }

  void onStart(const Target& /*target*/, const Program& /*program*/) override {
    out_ << std::exchange(heading_, "");
    disassembly_.clear();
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
    const std::string effects = describe(event.effects);
    return fmt::format("{:8} {:4} {:2} {:#x}  {:{}}{}{}\n", event.cycle, indexOf(event.tile),
                       shortNameOf(event.context), event.bundle.address,
                       disassembly_.of(event.bundle), effects.empty() ? 0 : kInstructionWidth,
                       effects.empty() ? "" : " |", effects);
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
  std::string_view heading_ = kHeading;  // Empty once written.
  Disassembly disassembly_;
  bool hasFault_ = false;
  Cycles cycle_ = 0;
  std::vector<Line> lines_;  // Of that cycle.
};

}  // namespace

std::unique_ptr<Trace> makeInstructionLog(std::ostream& out, const TraceFilter& filter) {
  return std::make_unique<InstructionLog>(out, filter);
}

}  // namespace tilesim
