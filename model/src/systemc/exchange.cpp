#include "systemc/exchange.hpp"

namespace tilesim {

Exchange::Exchange(const sc_core::sc_module_name& name, const Target& target,
                   DecoupledMemory& decoupled)
    : sc_module(name), routes_(target.tiles), time_(target), syncCycles_(target.syncCycles) {
  socket_.bind(static_cast<tlm::tlm_bw_transport_if<>&>(*this));
  socket_.bind(decoupled.socket);
}

void Exchange::connect(TileId id, Tile& tile) {
  socket_.bind(tile.socket);
  routes_[indexOf(id)] = ++connected_;
}

void Exchange::synchronise() { done_.notify(time_.duration(syncCycles_)); }

void Exchange::transfer(const ExchangePlan& plan) {
  sc_core::sc_time end;
  for (const auto& [message, sent, arrived, length] : plan.transfers) {
    if (buffer_.size() < message->words) buffer_.resize(message->words);
    payload_.set_data_ptr(reinterpret_cast<unsigned char*>(buffer_.data()));
    payload_.set_data_length(4 * message->words);
    payload_.set_streaming_width(4 * message->words);

    const sc_core::sc_time arrival =
        transport(tlm::TLM_READ_COMMAND, message->source, time_.duration(sent)) +
        time_.duration(arrived - sent);
    end = std::max(end, arrival);
    for (const TileAddress& destination : message->destinations) {
      end = std::max(end, transport(tlm::TLM_WRITE_COMMAND, destination, arrival));
    }
  }
  done_.notify(end);
}

sc_core::sc_time Exchange::transport(tlm::tlm_command command, TileAddress place,
                                     sc_core::sc_time delay) {
  const int route = routes_[indexOf(place.tile)];
  payload_.set_command(command);
  payload_.set_address(route != 0 ? place.address
                                  : DecoupledMemory::addressOf(place.tile, place.address));
  payload_.set_response_status(tlm::TLM_INCOMPLETE_RESPONSE);
  socket_[route]->b_transport(payload_, delay);
  if (payload_.is_response_error())
    throw Error("the exchange got " + payload_.get_response_string());
  return delay;
}

}  // namespace tilesim
