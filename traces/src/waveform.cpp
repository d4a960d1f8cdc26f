#include "tilesim/traces/waveform.hpp"

#include <map>

#include <fmt/core.h>

#include "issue_text.hpp"
#include "selection.hpp"
#include "vcd_writer.hpp"

namespace tilesim {
namespace {

using Variable = VcdWriter::Variable;

/// One tile's scope in the dump.
class TileWaves {
 public:
  TileWaves(VcdWriter& vcd, TileId tile) : vcd_(vcd) {
    vcd.beginScope(fmt::format("tile{}", indexOf(tile)));
    context_ = vcd.addText("context");
    pc_ = vcd.addBits("pc", 20);
    instruction_ = vcd.addText("instruction");

    vcd.beginScope("prng");
    draws_ = vcd.addBits("draws", 64);
    r0_ = vcd.addBits("r0", 64);
    r1_ = vcd.addBits("r1", 64);
    s0_ = vcd.addBits("s0", 64);
    s1_ = vcd.addBits("s1", 64);
    vcd.endScope();

    vcd.beginScope("rmask");
    maskLanes_ = vcd.addBits("lanes", 64);
    probability_ = vcd.addBits("probability", 17);
    kept_ = vcd.addBits("kept", 4);
    vcd.endScope();

    vcd.beginScope("rounding");
    roundingLanes_ = vcd.addBits("lanes", 64);
    input_ = vcd.addReal("input");
    noise_ = vcd.addBits("noise", 24);
    result_ = vcd.addBits("result", 16);
    vcd.endScope();

    vcd.beginScope("matrix");
    macs_ = vcd.addBits("macs", 64);
    matrixInput_ = vcd.addBits("input", 64);
    weights_ = vcd.addBits("weights", 64);
    term_ = vcd.addReal("term");
    vcd.endScope();
    vcd.endScope();
  }

  void show(const SignalEvent& event, std::string_view instruction) {
    vcd_.setText(context_, event.issuer ? shortNameOf(*event.issuer) : "");
    vcd_.setBits(pc_, event.pc);
    vcd_.setText(instruction_, instruction);
    vcd_.setBits(draws_, event.draws);
    vcd_.setBits(r0_, event.draw.r0);
    vcd_.setBits(r1_, event.draw.r1);
    vcd_.setBits(s0_, event.generator.s0);
    vcd_.setBits(s1_, event.generator.s1);
    vcd_.setBits(maskLanes_, event.maskLanes);
    vcd_.setBits(probability_, event.maskProbability);
    vcd_.setBits(kept_, event.maskKept);
    vcd_.setBits(roundingLanes_, event.roundingLanes);
    vcd_.setReal(input_, event.roundingInput);
    vcd_.setBits(noise_, event.roundingNoise);
    vcd_.setBits(result_, event.roundingResult);
    vcd_.setBits(macs_, event.macs);
    vcd_.setBits(matrixInput_, event.matrixInput);
    vcd_.setBits(weights_, event.matrixWeights);
    vcd_.setReal(term_, event.matrixTerm);
  }

  void showIdle() {
    vcd_.setText(context_, "");
    vcd_.setText(instruction_, "");
  }

 private:
  VcdWriter& vcd_;
  Variable context_, pc_, instruction_;
  Variable draws_, r0_, r1_, s0_, s1_;
  Variable maskLanes_, probability_, kept_;
  Variable roundingLanes_, input_, noise_, result_;
  Variable macs_, matrixInput_, weights_, term_;
};

class Waveform final : public Trace {
 public:
  Waveform(std::ostream& out, const TraceFilter& filter)
      : filter_(withDefaultTile(filter)),
        selection_(filter_),
        vcd_(out, "tilesim waveform, format 1") {
    vcd_.beginScope("chip");
    clock_ = vcd_.addBits("clock", 1);
    cycle_ = vcd_.addBits("cycle", 64);
    phase_ = vcd_.addText("phase");
    step_ = vcd_.addText("step");
    for (const TileId tile : *filter_.tiles) tiles_.try_emplace(tile, vcd_, tile);
    vcd_.endScope();
    vcd_.endDeclarations();
  }

  Interest interestIn(TileId tile) const override { return {.signals = selection_.has(tile)}; }

  void onStart(const Target& target, const Program& /*program*/) override {
    megahertz_ = target.clockMegahertz;
    disassembly_.clear();
  }

  void onPhaseStart(const PhaseEvent& event) override {
    phaseToShow_ = {event.phase, std::string(event.name), event.begin};
  }

  void onSignals(const SignalEvent& event) override {
    if (!selection_.has(event.cycle)) return;
    if (event.cycle != ticking_) {
      showPhase();
      lowerClock();
      moveTo(event.cycle);
      vcd_.setBits(clock_, 1);
      ticking_ = event.cycle;
    }
    tiles_.at(event.tile)
        .show(event, event.bundle != nullptr ? disassembly_.of(*event.bundle) : std::string_view());
  }

  void onPhase(const PhaseEvent& event) override {
    if (!selection_.overlaps(event.begin, event.end)) return phaseToShow_.reset();
    showPhase();
    stopClock();
    moveTo(std::max(std::min(event.end, filter_.end), shown_));
  }

  void finish() override {
    stopClock();
    vcd_.finish();
  }

 private:
  struct PhaseStart {
    Phase phase;
    std::string name;
    Cycles begin;
  };

  std::uint64_t picoseconds(std::uint64_t halfCycles) const {
    constexpr std::uint64_t kHalfCycleAtOneMegahertz = 500'000;
    return halfCycles / megahertz_ * kHalfCycleAtOneMegahertz +
           halfCycles % megahertz_ * kHalfCycleAtOneMegahertz / megahertz_;
  }

  void moveTo(Cycles cycle) {
    shown_ = cycle;
    vcd_.advanceTo(picoseconds(2 * cycle));
    vcd_.setBits(cycle_, cycle);
  }

  /// Put off until something of the phase is known to lie in the window.
  void showPhase() {
    const std::optional<PhaseStart> start = std::exchange(phaseToShow_, std::nullopt);
    if (!start) return;
    moveTo(std::max(start->begin, filter_.begin));
    vcd_.setText(phase_, nameOf(start->phase));
    vcd_.setText(step_, start->name);
  }

  void lowerClock() {
    if (!ticking_) return;
    vcd_.advanceTo(picoseconds(2 * *ticking_ + 1));
    vcd_.setBits(clock_, 0);
  }

  /// The chip's clock runs only while some tile needs it.
  void stopClock() {
    lowerClock();
    if (ticking_) moveTo(*std::exchange(ticking_, std::nullopt) + 1);
    vcd_.setBits(clock_, 0);
    for (auto& [tile, waves] : tiles_) waves.showIdle();
  }

  TraceFilter filter_;
  Selection selection_;
  VcdWriter vcd_;
  Variable clock_, cycle_, phase_, step_;
  std::map<TileId, TileWaves> tiles_;

  std::uint64_t megahertz_ = 1;
  Disassembly disassembly_;
  std::optional<PhaseStart> phaseToShow_;
  std::optional<Cycles> ticking_;  // The cycle whose clock is high.
  Cycles shown_ = 0;
};

}  // namespace

std::unique_ptr<Trace> makeWaveform(std::ostream& out, const TraceFilter& filter) {
  return std::make_unique<Waveform>(out, filter);
}

}  // namespace tilesim
