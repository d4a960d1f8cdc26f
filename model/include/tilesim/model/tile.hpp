#pragma once

#include <memory>
#include <memory_resource>
#include <optional>
#include <span>
#include <tlm>

#include "tilesim/isa/program.hpp"
#include "tilesim/model/contexts.hpp"
#include "tilesim/model/target.hpp"
#include "tilesim/model/tile_fault.hpp"
#include "tilesim/model/tile_view.hpp"

namespace tilesim {

class ClockedTiles;
class Core;
class Stepper;

/// Where the workers reach a unit. Bind a module of your own to it, or the tile binds its own.
template <typename Interface>
class UnitPort final : public sc_core::sc_port<Interface> {
  using Base = sc_core::sc_port_b<Interface>;

 public:
  using sc_core::sc_port<Interface>::sc_port;

  void bind(Interface& unit) override {
    isBound_ = true;
    Base::bind(unit);
  }
  void bind(Base& outer) override {
    isBound_ = true;
    Base::bind(outer);
  }
  void bindUnlessBound(Interface& unit) {
    if (!isBound_) bind(unit);
  }

 private:
  using sc_core::sc_port_base::bind;

  bool isBound_ = false;
};

std::ostream& operator<<(std::ostream& out, const MemoryPortSignals& port);
void sc_trace(sc_core::sc_trace_file* file, const MemoryPortSignals& port, const std::string& name);

/// A tile that advances on each rising clock edge: a supervisor and its workers issuing in
/// rotation, their datapath units, and memory.
class Tile final : public sc_core::sc_module, private tlm::tlm_fw_transport_if<> {
 public:
  /// A tile on its own, for a testbench. It ignores the target's number of tiles.
  Tile(const sc_core::sc_module_name& name, const Target& target);
  ~Tile() override;

  // The next two, `cycles` and `fault` throw an `Error` for a tile that is part of a `Chip`.

  void load(std::shared_ptr<const Program> program);

  /// From the next edge, the supervisor runs from `entry`, with `argument` in $m0, until it
  /// executes `sync 3` or the tile halts. Then `stopped` is notified.
  void start(Address entry, Address argument = 0);

  bool isRunning() const;
  const sc_core::sc_event& stopped() const { return stopped_; }
  /// The cycles of the runs that have stopped.
  Cycles cycles() const;
  /// Why the last run halted, if it did.
  std::optional<FaultReport> fault() const;

  /// Registers, generators and memory. There is no other copy, so a write shows in the next cycle.
  TileView view() const;

  const Supervisor& supervisor() const;
  /// Throws an `Error` if the target has no such worker.
  const Worker& worker(unsigned index) const;
  unsigned workerCount() const;

  /// Whether the probes of the tile and all its modules are driven. They are, to begin with.
  void setProbing(bool on);

  sc_core::sc_in<bool> clock{"clock"};
  /// Memory, at the tile's own addresses. An access takes no time. It may be left unbound.
  tlm::tlm_target_socket<32, tlm::tlm_base_protocol_types, 1, sc_core::SC_ZERO_OR_MORE_BOUND>
      socket{"socket"};

  static constexpr std::uint32_t kNoIssuer = 15;
  Probe<std::uint32_t> issuer{"issuer", kNoIssuer};  // A `ContextId`.
  Probe<Address> pc{"pc"};                           // Of the last issue.

  Prng prng;
  RmaskUnit rmask;
  RoundingUnit rounding;
  MatrixUnit matrix{"matrix"};

  UnitPort<PrngInterface> prngPort{"prng_port"};
  UnitPort<RmaskInterface> rmaskPort{"rmask_port"};
  UnitPort<RoundingInterface> roundingPort{"rounding_port"};
  UnitPort<MatrixInterface> matrixPort{"matrix_port"};

  Probe<MemoryPortSignals> load0{"load0"};
  Probe<MemoryPortSignals> load1{"load1"};
  Probe<MemoryPortSignals> store{"store"};

 private:
  friend class ClockedTiles;
  struct Parts;

  /// A tile whose state and code are a chip's.
  Tile(const sc_core::sc_module_name& name, const Target& target, TileView state,
       std::pmr::memory_resource& arena, bool setsFloatMode);
  /// `upcoming` is a running tile whose process is likely to come soon after this one's, or null.
  void start(const Core& core, const Tile* upcoming);
  Core& core();
  Stepper& alone() const;
  void before_end_of_elaboration() override;
  void onClock();
  void tick();
  Effects issue(ContextId context);
  void tickAndShow();
  void showMemoryPorts(const Effects& effects);
  void stop();

  void b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) override;
  tlm::tlm_sync_enum nb_transport_fw(tlm::tlm_generic_payload& payload, tlm::tlm_phase& phase,
                                     sc_core::sc_time& delay) override;
  bool get_direct_mem_ptr(tlm::tlm_generic_payload& payload, tlm::tlm_dmi& dmi) override;
  unsigned transport_dbg(tlm::tlm_generic_payload& payload) override;

  std::shared_ptr<Parts> parts_;
  sc_core::sc_event stopped_;
};

/// Traces the signals of the tile and all its modules.
void sc_trace(sc_core::sc_trace_file* file, const Tile& tile, const std::string& name);

}  // namespace tilesim
