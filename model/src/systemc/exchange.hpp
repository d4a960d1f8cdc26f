#pragma once

#include <vector>

#include "chip/exchange_plan.hpp"
#include "systemc/memory_sockets.hpp"
#include "systemc/time_base.hpp"
#include "tilesim/model/tile.hpp"

namespace tilesim {

/// The fabric between tiles: the chip-wide barrier, and the messages that follow it.
///
/// No tile runs during an exchange, and no message touches what another does. So it makes all its
/// transactions at the start, each annotated with the delay at which it happens.
class Exchange final : public sc_core::sc_module, private tlm::tlm_bw_transport_if<> {
 public:
  /// Every tile is reached through `decoupled`, until it is connected.
  Exchange(const sc_core::sc_module_name& name, const Target& target, DecoupledMemory& decoupled);

  void connect(TileId id, Tile& tile);

  // Each starts now, and notifies `done` when it is over.
  void synchronise();
  void transfer(const ExchangePlan& plan);

  const sc_core::sc_event& done() const { return done_; }

 private:
  /// Moves the buffer's words, and returns the delay at which that is over.
  sc_core::sc_time transport(tlm::tlm_command command, TileAddress place, sc_core::sc_time delay);

  tlm::tlm_sync_enum nb_transport_bw(tlm::tlm_generic_payload& /*payload*/,
                                     tlm::tlm_phase& /*phase*/,
                                     sc_core::sc_time& /*delay*/) override {
    return tlm::TLM_COMPLETED;
  }
  void invalidate_direct_mem_ptr(sc_dt::uint64 /*start*/, sc_dt::uint64 /*end*/) override {}

  tlm::tlm_initiator_socket<32, tlm::tlm_base_protocol_types, 0> socket_{"socket"};
  std::vector<int> routes_;  // For each tile, an index into the socket. The decoupled memory is 0.
  int connected_ = 0;

  TimeBase time_;
  Cycles syncCycles_;
  tlm::tlm_generic_payload payload_;
  std::vector<std::uint32_t> buffer_;
  sc_core::sc_event done_;
};

}  // namespace tilesim
