#include "tilesim/traces/waveform.hpp"

#include <map>

#include <fmt/core.h>

#include "issue_text.hpp"
#include "selection.hpp"
#include "tilesim/isa/matrix.hpp"
#include "vcd_writer.hpp"

namespace tilesim {
namespace {

using Variable = VcdWriter::Variable;

/// Variables with one name and a number each, such as `input0` to `input3`.
template <typename Declare>
std::vector<Variable> numbered(std::string_view name, unsigned count, Declare declare) {
  std::vector<Variable> variables;
  variables.reserve(count);
  for (unsigned i = 0; i < count; ++i) variables.push_back(declare(fmt::format("{}{}", name, i)));
  return variables;
}

/// One context's scope in the dump.
class ContextWaves {
 public:
  ContextWaves(VcdWriter& vcd, ContextId context) {
    vcd.beginScope(context == ContextId::Supervisor ? "supervisor"
                                                    : fmt::format("worker{}", indexOf(context)));
    state_ = vcd.addText("state");
    pc_ = vcd.addBits("pc", 20);
    for (const auto& [r, name] : registerSignals(kindOf(context))) {
      registers_.emplace_back(r, vcd.addBits(name, 32));
    }
    vcd.endScope();
  }

  void show(VcdWriter& vcd, const ContextSignals& signals) const {
    vcd.setText(state_, nameOf(signals.activity));
    vcd.setBits(pc_, signals.pc);
    for (const auto& [r, variable] : registers_) vcd.setBits(variable, signals.registers[r]);
  }

 private:
  Variable state_, pc_;
  std::vector<std::pair<Register, Variable>> registers_;
};

struct PortWaves {
  Variable bytes, address, data;
};

/// One tile's scope in the dump.
class TileWaves {
 public:
  TileWaves(VcdWriter& vcd, TileId tile, unsigned workers) : vcd_(vcd) {
    const auto real = [&](const std::string& name) { return vcd.addReal(name); };
    const auto bits = [&](unsigned width) {
      return [&vcd, width](const std::string& name) { return vcd.addBits(name, width); };
    };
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
    maskInputs_ = numbered("input", 4, bits(32));
    maskFields_ = numbered("random", 4, bits(16));
    maskResults_ = numbered("result", 4, bits(32));
    vcd.endScope();

    vcd.beginScope("rounding");
    roundingLanes_ = vcd.addBits("lanes", 64);
    input_ = vcd.addReal("input");
    noise_ = vcd.addBits("noise", 24);
    result_ = vcd.addBits("result", 16);
    inputs_ = numbered("input", 4, real);
    noises_ = numbered("noise", 4, bits(24));
    results_ = numbered("result", 4, bits(16));
    vcd.endScope();

    vcd.beginScope("matrix");
    macs_ = vcd.addBits("macs", 64);
    matrixInput_ = vcd.addBits("input", 64);
    weights_ = vcd.addBits("weights", 64);
    term_ = vcd.addReal("term");
    terms_ = numbered("term", kMatrixUnits, real);
    vcd.endScope();

    vcd.beginScope("memory");
    for (const std::string_view port : {"load0", "load1", "store"}) {
      vcd.beginScope(port);
      ports_.push_back(
          {vcd.addBits("bytes", 4), vcd.addBits("address", 21), vcd.addBits("data", 64)});
      vcd.endScope();
    }
    vcd.endScope();

    for (unsigned worker = 0; worker < workers; ++worker)
      contexts_.emplace_back(vcd, workerId(worker));
    contexts_.emplace_back(vcd, ContextId::Supervisor);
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

    show(maskInputs_, event.maskInputs);
    show(maskFields_, event.maskRandomFields);
    show(maskResults_, event.maskResults);
    show(inputs_, event.roundingInputs);
    show(noises_, event.roundingNoises);
    show(results_, event.roundingResults);
    show(terms_, event.matrixTerms);
    for (std::size_t i = 0; i < ports_.size(); ++i) {
      vcd_.setBits(ports_[i].bytes, event.memoryPorts[i].bytes);
      vcd_.setBits(ports_[i].address, event.memoryPorts[i].address);
      vcd_.setBits(ports_[i].data, event.memoryPorts[i].data);
    }
    for (std::size_t i = 0; i < std::min(contexts_.size(), event.contexts.size()); ++i) {
      contexts_[i].show(vcd_, event.contexts[i]);
    }
  }

  void showIdle() {
    vcd_.setText(context_, "");
    vcd_.setText(instruction_, "");
    for (const PortWaves& port : ports_) vcd_.setBits(port.bytes, 0);
  }

 private:
  void show(const std::vector<Variable>& lanes, std::span<const std::uint32_t> values) {
    for (std::size_t i = 0; i < values.size(); ++i) vcd_.setBits(lanes.at(i), values[i]);
  }
  void show(const std::vector<Variable>& lanes, std::span<const float> values) {
    for (std::size_t i = 0; i < values.size(); ++i) vcd_.setReal(lanes.at(i), values[i]);
  }

  VcdWriter& vcd_;
  Variable context_, pc_, instruction_;
  Variable draws_, r0_, r1_, s0_, s1_;
  Variable maskLanes_, probability_, kept_;
  Variable roundingLanes_, input_, noise_, result_;
  Variable macs_, matrixInput_, weights_, term_;
  std::vector<Variable> maskInputs_, maskFields_, maskResults_, inputs_, noises_, results_, terms_;
  std::vector<PortWaves> ports_;
  std::vector<ContextWaves> contexts_;
};

class Waveform final : public Trace {
 public:
  Waveform(std::ostream& out, const TraceFilter& filter)
      : filter_(withDefaultTile(filter)),
        selection_(filter_),
        vcd_(out, "tilesim waveform, format 1") {}

  Interest interestIn(TileId tile) const override { return {.signals = selection_.has(tile)}; }

  void onStart(const Target& target, const Program& /*program*/) override {
    declare(target.workers);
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
    declare(0);
    stopClock();
    vcd_.finish();
  }

 private:
  struct PhaseStart {
    Phase phase;
    std::string name;
    Cycles begin;
  };

  /// Only the first call counts.
  void declare(unsigned workers) {
    if (std::exchange(isDeclared_, true)) return;
    vcd_.beginScope("chip");
    clock_ = vcd_.addBits("clock", 1);
    cycle_ = vcd_.addBits("cycle", 64);
    phase_ = vcd_.addText("phase");
    step_ = vcd_.addText("step");
    for (const TileId tile : *filter_.tiles) tiles_.try_emplace(tile, vcd_, tile, workers);
    vcd_.endScope();
    vcd_.endDeclarations();
  }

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
  bool isDeclared_ = false;
  Variable clock_{}, cycle_{}, phase_{}, step_{};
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
