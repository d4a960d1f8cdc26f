#include "bench/empty_clock.hpp"

#include <systemc>

#include "tilesim/model/target.hpp"

namespace tilesim::bench {
namespace {

struct EmptyTile : sc_core::sc_module {
  SC_CTOR(EmptyTile) {
    SC_METHOD(tick);
    sensitive << clock.pos();
    dont_initialize();
  }
  void tick() {}

  sc_core::sc_in<bool> clock;
};

struct EmptyChip {
  EmptyChip() {
    for (EmptyTile& tile : tiles) tile.clock(clock);
  }

  sc_core::sc_clock clock{"clock", 1, sc_core::SC_NS};
  sc_core::sc_vector<EmptyTile> tiles{"tile", Target().tiles};
};

}  // namespace

void runEmptyMethods(unsigned cycles) {
  static const EmptyChip chip;  // The default kernel elaborates only once.
  sc_core::sc_start(sc_core::sc_time(cycles, sc_core::SC_NS));
}

}  // namespace tilesim::bench
