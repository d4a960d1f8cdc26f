#include "systemc/memory_sockets.hpp"

#include "tilesim/model/tile.hpp"

namespace tilesim {
namespace {

tlm::tlm_response_status copyData(TileView tile, std::uint64_t start,
                                  tlm::tlm_generic_payload& payload) {
  if (start >= kAddressLimit) return tlm::TLM_ADDRESS_ERROR_RESPONSE;
  const auto address = static_cast<Address>(start);
  const auto bytes =
      std::as_writable_bytes(std::span(payload.get_data_ptr(), payload.get_data_length()));
  try {
    if (payload.is_read()) tile.read(address, bytes);
    if (payload.is_write()) tile.write(address, bytes);
  } catch (const Error&) {
    return tlm::TLM_ADDRESS_ERROR_RESPONSE;
  }
  return tlm::TLM_OK_RESPONSE;
}

tlm::tlm_response_status serve(TileView tile, std::uint64_t address,
                               tlm::tlm_generic_payload& payload) {
  if (payload.get_byte_enable_ptr() != nullptr) return tlm::TLM_BYTE_ENABLE_ERROR_RESPONSE;
  const unsigned width = payload.get_streaming_width();
  if (width != 0 && width < payload.get_data_length()) return tlm::TLM_BURST_ERROR_RESPONSE;
  return copyData(tile, address, payload);
}

}  // namespace

DecoupledMemory::DecoupledMemory(const sc_core::sc_module_name& name, TileStore& tiles)
    : sc_module(name), tiles_(tiles) {
  socket.bind(static_cast<tlm::tlm_fw_transport_if<>&>(*this));
}

void DecoupledMemory::b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& /*delay*/) {
  const TileId tile{static_cast<std::uint32_t>(payload.get_address() / kAddressLimit)};
  payload.set_response_status(
      serve(tiles_.view(tile), payload.get_address() % kAddressLimit, payload));
}

void Tile::b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& /*delay*/) {
  payload.set_response_status(serve(view(), payload.get_address(), payload));
}

tlm::tlm_sync_enum Tile::nb_transport_fw(tlm::tlm_generic_payload& payload,
                                         tlm::tlm_phase& /*phase*/, sc_core::sc_time& delay) {
  b_transport(payload, delay);
  return tlm::TLM_COMPLETED;
}

/// A tile's words are interleaved with its neighbours', so there is no pointer to give.
bool Tile::get_direct_mem_ptr(tlm::tlm_generic_payload& /*payload*/, tlm::tlm_dmi& /*dmi*/) {
  return false;
}

/// The debug interface has no byte enables and no streaming.
unsigned Tile::transport_dbg(tlm::tlm_generic_payload& payload) {
  return copyData(view(), payload.get_address(), payload) == tlm::TLM_OK_RESPONSE
             ? payload.get_data_length()
             : 0;
}

}  // namespace tilesim
