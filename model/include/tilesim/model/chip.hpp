#pragma once

#include <memory>
#include <optional>

#include "tilesim/model/observer.hpp"
#include "tilesim/model/schedule.hpp"
#include "tilesim/model/simulation_options.hpp"
#include "tilesim/model/tile.hpp"

namespace tilesim {

class Sequencer;
class SystemCKernel;

/// A whole chip, for a testbench. `Simulation` is the same in a kernel of its own.
///
/// The tiles in `SimulationOptions::clocked` are `Tile` modules, and the others run ahead to each
/// barrier. The chip makes its own clock, which ticks only while some tile needs it. Cycle n starts
/// at n periods of the kernel's time, so the time between two runs counts too.
class Chip final : public sc_core::sc_module {
 public:
  Chip(const sc_core::sc_module_name& name, const Target& target,
       const SimulationOptions& options = {});
  ~Chip() override;

  /// Gives every tile the code, and a copy of its data.
  void load(std::shared_ptr<const Program> program);

  /// For the host's reads and writes between runs, which take no simulated time.
  TileView tile(TileId tile);
  /// To watch its signals, or to bind a unit of your own. Throws an `Error` if it is not clocked.
  Tile& clockedTile(TileId tile);

  /// The observer must outlive the runs that follow.
  void attach(Observer& observer);

  /// The run starts with the next cycle, and the schedule must outlive it. When `stopped` is
  /// notified, call `resume` if there is a `linkWait`, and otherwise `finish`.
  void start(const Schedule& schedule);
  const sc_core::sc_event& stopped() const;
  std::optional<LinkWait> linkWait() const;
  /// Ends the wait at that cycle, or at once if it has passed.
  void resume(Cycles cycle);
  /// Throws `TileFault`, `Interrupted`, or whatever else ended the run early.
  RunStatistics finish();

  /// Traces the clock, and every clocked tile.
  friend void sc_trace(sc_core::sc_trace_file* file, const Chip& chip, const std::string& name);

 private:
  friend class Simulation;

  Chip(const sc_core::sc_module_name& name, const Target& target, const SimulationOptions& options,
       SystemCKernel* kernel);

  std::unique_ptr<Sequencer> sequencer_;
};

}  // namespace tilesim
