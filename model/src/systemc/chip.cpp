#include "tilesim/model/chip.hpp"

#include "systemc/elaboration.hpp"
#include "systemc/sequencer.hpp"

namespace tilesim {

Chip::Chip(const sc_core::sc_module_name& name, const Target& target,
           const SimulationOptions& options)
    : Chip(name, target, options, nullptr) {}

Chip::Chip(const sc_core::sc_module_name& name, const Target& target,
           const SimulationOptions& options, SystemCKernel* kernel)
    : sc_module(name) {
  target.validate();
  sequencer_ = std::make_unique<Sequencer>(target, options, kernel);
}

Chip::~Chip() = default;

void Chip::load(std::shared_ptr<const Program> program) { sequencer_->load(std::move(program)); }
TileView Chip::tile(TileId tile) { return sequencer_->tiles().view(tile); }
Tile& Chip::clockedTile(TileId tile) { return sequencer_->clockedTiles().at(tile); }
void Chip::attach(Observer& observer) { sequencer_->attach(observer); }

void Chip::start(const Schedule& schedule) { sequencer_->start(schedule); }
const sc_core::sc_event& Chip::stopped() const { return sequencer_->stopped(); }
std::optional<LinkWait> Chip::linkWait() const { return sequencer_->linkWait(); }
void Chip::resume(Cycles cycle) { sequencer_->resume(cycle); }
RunStatistics Chip::finish() { return sequencer_->finish(); }

void sc_trace(sc_core::sc_trace_file* file, const Chip& chip, const std::string& name) {
  sc_trace(file, chip.sequencer_->clock(), name + ".clock");
  for (const Tile* tile : chip.sequencer_->clockedTiles().all()) traceAll(file, name, *tile);
}

}  // namespace tilesim
