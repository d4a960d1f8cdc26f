#pragma once

#include <tlm>

#include "core/tile_store.hpp"

namespace tilesim {

/// Stands for the memory of the tiles that have no module of their own.
class DecoupledMemory final : public sc_core::sc_module, private tlm::tlm_fw_transport_if<> {
 public:
  DecoupledMemory(const sc_core::sc_module_name& name, TileStore& tiles);

  /// Where the socket has a tile's address.
  static std::uint64_t addressOf(TileId tile, Address address) {
    return std::uint64_t{indexOf(tile)} * kAddressLimit + address;
  }

  tlm::tlm_target_socket<> socket{"socket"};

 private:
  void b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) override;
  tlm::tlm_sync_enum nb_transport_fw(tlm::tlm_generic_payload& payload, tlm::tlm_phase& /*phase*/,
                                     sc_core::sc_time& delay) override {
    b_transport(payload, delay);
    return tlm::TLM_COMPLETED;
  }
  bool get_direct_mem_ptr(tlm::tlm_generic_payload& /*payload*/, tlm::tlm_dmi& /*dmi*/) override {
    return false;
  }
  unsigned transport_dbg(tlm::tlm_generic_payload& /*payload*/) override { return 0; }

  TileStore& tiles_;
};

}  // namespace tilesim
