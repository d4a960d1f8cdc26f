#pragma once

#include <exception>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "chip/decoupled_engine.hpp"
#include "chip/intervener.hpp"
#include "chip/observers.hpp"
#include "chip/schedule_cursor.hpp"
#include "chip/step_ledger.hpp"
#include "core/core.hpp"
#include "systemc/clocked_tiles.hpp"
#include "systemc/exchange.hpp"
#include "systemc/kernel.hpp"

namespace tilesim {

/// The inside of a `Chip`. It takes the tiles and the exchange through a schedule's supersteps.
///
/// In a compute phase the decoupled tiles run ahead at once and report when they reach the
/// barrier. The clock ticks only while some tile needs it: one that is clocked, or one whose
/// issues are being watched, which follows the clock so that its events come in order of time.
class Sequencer {
 public:
  /// Its modules and processes become those of the module that is being built. The kernel is null
  /// where it is a testbench's own.
  Sequencer(const Target& target, const SimulationOptions& options, SystemCKernel* kernel);

  // These do not touch the kernel.
  void load(std::shared_ptr<const Program> program);
  TileStore& tiles() { return store_; }
  const ClockedTiles& clockedTiles() const { return clocked_; }
  const sc_core::sc_signal_in_if<bool>& clock() const { return clock_; }
  const sc_core::sc_event& stopped() const { return stopped_; }
  void attach(Observer& observer);
  void attach(GroupObserver& observer) { observers_.add(observer); }

  // As those of `Chip`.
  void start(const Schedule& schedule);
  std::optional<LinkWait> linkWait() const { return run_ ? run_->linkWait : std::nullopt; }
  void resume(Cycles cycle);
  RunStatistics finish();

 private:
  struct Run {
    const Schedule& schedule;
    ScheduleCursor cursor;
    StepLedger ledger;
    std::map<SuperstepId, ExchangePlan> plans;
    std::exception_ptr failure;

    SuperstepId step{};
    std::optional<Phase> phase;
    Cycles phaseBegin = 0;
    Cycles computeEnd = 0;
    ComputeRecord record;
    std::optional<LinkWait> linkWait;
    bool mayUseLink = false;
    bool isOver = false;

    const Superstep& superstep() const {
      return schedule.supersteps.at(static_cast<std::size_t>(step));
    }
    std::string_view phaseName() const {
      if (phase == Phase::Sync) return StepLedger::kSyncName;
      return phase == Phase::Exchange ? superstep().exchangeName : superstep().computeName;
    }
  };

  // The processes.
  void sequence();
  void driveClock();

  void beginNextPhase();
  bool readPredicate();
  void enter(Phase phase);
  void beginExchange();
  void beginCompute();
  void intervene();
  bool anyTileNeedsClock();
  void awaitLastTile();
  void endPhase();
  void reportProgress(double withinStep);
  void endRun();
  /// For work that needs no kernel, and may be long.
  void outsideKernel(const std::function<void()>& work);
  template <typename Function>
  void guarded(Function function);

  Target target_;
  SimulationOptions options_;
  SystemCKernel* kernel_;
  TimeBase time_;
  TileStore store_;
  std::optional<Code> code_;
  Observers observers_;
  Intervener* intervener_ = nullptr;
  IssueListener issueListener_;
  std::optional<Run> run_;

  DecoupledMemory decoupledMemory_;
  Exchange exchange_;
  DecoupledEngine decoupled_;
  Cutoff cutoff_;
  Probe<bool> clock_{"clock"};
  ClockedTiles clocked_;
  std::vector<Core> watchedCores_;

  sc_core::sc_event clockEdge_;
  sc_core::sc_event phaseOver_;
  sc_core::sc_event stopped_;
};

}  // namespace tilesim
