#pragma once

#include "chip/exchange_plan.hpp"
#include "core/tile_store.hpp"
#include "systemc/time_base.hpp"

namespace tilesim {

/// The fabric between tiles: the chip-wide barrier, and the messages that follow it.
class Exchange final : public sc_core::sc_module {
 public:
  Exchange(const sc_core::sc_module_name& name, const Target& target, TileStore& tiles);

  // Each starts now, and notifies `done` when it is over.
  void synchronise();
  void transfer(const ExchangePlan& plan);

  const sc_core::sc_event& done() const { return done_; }

 private:
  SC_HAS_PROCESS(Exchange);

  void deliverArrivals();
  void deliver(const Message& message);

  TileStore& tiles_;
  TimeBase time_;
  Cycles syncCycles_;
  Cycles begin_ = 0;
  std::span<const ExchangePlan::Transfer> inFlight_;
  sc_core::sc_event arrival_;
  sc_core::sc_event done_;
};

}  // namespace tilesim
