#pragma once

#include <memory>
#include <memory_resource>
#include <optional>
#include <span>
#include <tlm>

#include "tilesim/isa/program.hpp"
#include "tilesim/model/matrix_unit.hpp"
#include "tilesim/model/prng.hpp"
#include "tilesim/model/rmask_unit.hpp"
#include "tilesim/model/rounding_unit.hpp"
#include "tilesim/model/target.hpp"
#include "tilesim/model/tile_fault.hpp"
#include "tilesim/model/tile_view.hpp"

namespace tilesim {

class ClockedTiles;
class Core;

/// A tile that advances on each rising clock edge: a supervisor and its workers issuing in
/// rotation, their datapath units, and memory.
class Tile final : public sc_core::sc_module, private tlm::tlm_fw_transport_if<> {
 public:
  /// A tile on its own, for a testbench. It ignores the target's number of tiles.
  Tile(const sc_core::sc_module_name& name, const Target& target);
  ~Tile() override;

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

  /// Registers, generators and memory, while the tile is not running.
  TileView view() const;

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

 private:
  friend class ClockedTiles;
  struct Parts;
  SC_HAS_PROCESS(Tile);

  /// A tile whose state and code are a chip's. The chip's clock process ticks it.
  Tile(const sc_core::sc_module_name& name, const Target& target, TileView state,
       std::pmr::memory_resource& arena);
  void start(const Core& core);
  static void tickAll(std::span<Tile* const> tiles);
  void tick();
  void tickAlone();
  void stop();

  void b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) override;
  tlm::tlm_sync_enum nb_transport_fw(tlm::tlm_generic_payload& payload, tlm::tlm_phase& phase,
                                     sc_core::sc_time& delay) override;
  bool get_direct_mem_ptr(tlm::tlm_generic_payload& payload, tlm::tlm_dmi& dmi) override;
  unsigned transport_dbg(tlm::tlm_generic_payload& payload) override;

  std::shared_ptr<Parts> parts_;
  sc_core::sc_event stopped_;
};

}  // namespace tilesim
