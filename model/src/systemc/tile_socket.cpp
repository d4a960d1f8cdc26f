#include "tilesim/model/tile.hpp"

namespace tilesim {
namespace {

tlm::tlm_response_status serve(TileView tile, tlm::tlm_generic_payload& payload) {
  if (payload.get_byte_enable_ptr() != nullptr) return tlm::TLM_BYTE_ENABLE_ERROR_RESPONSE;
  const unsigned width = payload.get_streaming_width();
  if (width != 0 && width < payload.get_data_length()) return tlm::TLM_BURST_ERROR_RESPONSE;
  if (payload.get_address() >= kAddressLimit) return tlm::TLM_ADDRESS_ERROR_RESPONSE;

  const auto address = static_cast<Address>(payload.get_address());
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

}  // namespace

void Tile::b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& /*delay*/) {
  payload.set_response_status(serve(view(), payload));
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

unsigned Tile::transport_dbg(tlm::tlm_generic_payload& payload) {
  return serve(view(), payload) == tlm::TLM_OK_RESPONSE ? payload.get_data_length() : 0;
}

}  // namespace tilesim
