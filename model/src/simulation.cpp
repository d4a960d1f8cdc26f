#include "tilesim/model/simulation.hpp"

#include "systemc/sequencer.hpp"
#include "tilesim/isa/default_float_mode.hpp"
#include "tilesim/model/chip.hpp"

namespace tilesim {

struct Simulation::Parts {
  Parts(const Target& target, const SimulationOptions& options) {
    kernel.inside(
        [&] { chip = std::unique_ptr<Chip>(new Chip("chip", target, options, &kernel)); });
  }
  Parts(const Parts&) = delete;
  Parts& operator=(const Parts&) = delete;
  ~Parts() {
    kernel.inside([this] { chip.reset(); });
  }

  std::optional<LinkWait> simulateAfter(const std::function<void()>& notifyChip) {
    const DefaultFloatMode hostMode;
    kernel.inside([&] {
      notifyChip();
      sc_core::sc_start();
    });
    return chip->linkWait();
  }

  SystemCKernel kernel;
  std::unique_ptr<Chip> chip;
};

Simulation::Simulation(const Target& target, const SimulationOptions& options)
    : parts_(std::make_unique<Parts>(target, options)) {}
Simulation::Simulation(Simulation&&) noexcept = default;
Simulation& Simulation::operator=(Simulation&&) noexcept = default;
Simulation::~Simulation() = default;

void Simulation::load(std::shared_ptr<const Program> program) {
  parts_->chip->load(std::move(program));
}

TileView Simulation::tile(TileId tile) { return parts_->chip->tile(tile); }

void Simulation::expectDenseUse(Address begin, Address end) {
  parts_->chip->sequencer_->tiles().expectDenseUse(begin, end);
}

void Simulation::attach(Observer& observer) { parts_->chip->attach(observer); }

void Simulation::attachToGroups(GroupObserver& observer) {
  parts_->chip->sequencer_->attach(observer);
}

RunStatistics Simulation::run(const Schedule& schedule) {
  for (std::optional<LinkWait> wait = start(schedule); wait;) wait = resume(wait->since);
  return finish();
}

std::optional<LinkWait> Simulation::start(const Schedule& schedule) {
  return parts_->simulateAfter([&] { parts_->chip->start(schedule); });
}

std::optional<LinkWait> Simulation::resume(Cycles cycle) {
  return parts_->simulateAfter([&] { parts_->chip->resume(cycle); });
}

RunStatistics Simulation::finish() {
  RunStatistics statistics;
  parts_->kernel.inside([&] { statistics = parts_->chip->finish(); });
  return statistics;
}

}  // namespace tilesim
