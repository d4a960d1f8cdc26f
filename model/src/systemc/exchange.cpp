#include "systemc/exchange.hpp"

namespace tilesim {

Exchange::Exchange(const sc_core::sc_module_name& name, const Target& target, TileStore& tiles)
    : sc_module(name), tiles_(tiles), time_(target), syncCycles_(target.syncCycles) {
  SC_METHOD(deliverArrivals);
  sensitive << arrival_;
  dont_initialize();
}

void Exchange::synchronise() { done_.notify(time_.until(time_.now() + syncCycles_)); }

void Exchange::transfer(const ExchangePlan& plan) {
  begin_ = time_.now();
  inFlight_ = plan.transfers;
  arrival_.notify(sc_core::SC_ZERO_TIME);
}

void Exchange::deliverArrivals() {
  for (; !inFlight_.empty(); inFlight_ = inFlight_.subspan(1)) {
    const Cycles arrived = begin_ + inFlight_.front().arrived;
    if (arrived > time_.now()) return arrival_.notify(time_.until(arrived));
    deliver(*inFlight_.front().message);
  }
  done_.notify(sc_core::SC_ZERO_TIME);
}

void Exchange::deliver(const Message& message) {
  const auto wordsAt = [this](TileAddress place) {
    const StridedWords memory = tiles_.groupOf(place.tile).memory(laneOf(place.tile));
    return StridedWords{&memory[(place.address - kMemoryBase) / 4], memory.stride};
  };
  const StridedWords from = wordsAt(message.source);
  for (const TileAddress& destination : message.destinations) {
    const StridedWords to = wordsAt(destination);
    for (std::uint32_t i = 0; i < message.words; ++i) to[i] = from[i];
  }
}

}  // namespace tilesim
