#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "tilesim/model/observer.hpp"
#include "tilesim/model/schedule.hpp"
#include "tilesim/model/simulation_options.hpp"
#include "tilesim/model/statistics.hpp"
#include "tilesim/model/target.hpp"
#include "tilesim/model/tile_view.hpp"

namespace tilesim {

class GroupObserver;

/// A `Chip` in a SystemC kernel of its own, for programs that do not otherwise use SystemC.
/// Any number may be alive at once, and different ones may run on different threads.
class Simulation {
 public:
  explicit Simulation(const Target& target, const SimulationOptions& options = {});
  Simulation(Simulation&&) noexcept;
  Simulation& operator=(Simulation&&) noexcept;
  ~Simulation();

  /// Gives every tile the code, and a copy of its data.
  void load(std::shared_ptr<const Program> program);

  /// For the host's reads and writes between runs, which take no simulated time.
  TileView tile(TileId tile);

  /// A hint that most tiles will use all of [begin, end), so that large host pages pay.
  void expectDenseUse(Address begin, Address end);

  /// The observer must outlive the runs that follow.
  void attach(Observer& observer);
  /// The same for tilesim's own checker, which watches tiles in groups.
  void attachToGroups(GroupObserver& observer);

  /// Throws `TileFault` or `Interrupted`. Time and tile state carry over from run to run.
  RunStatistics run(const Schedule& schedule);

  /// `run` in parts, for a host that joins several chips; `run` itself never waits at a link.
  /// These two go on until the chip reaches a superstep with `linkCycles`, or the run is over.
  std::optional<LinkWait> start(const Schedule& schedule);
  /// Ends the wait at that cycle, or at once if it has passed.
  std::optional<LinkWait> resume(Cycles cycle);
  /// Comes when neither returns a wait, and throws as `run` does.
  RunStatistics finish();

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace tilesim
