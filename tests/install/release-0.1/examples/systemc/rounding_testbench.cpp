// The rounding unit alone, driven by signals. It rounds one value with each of the 8,192 patterns
// of noise, and exits with 0 if the share that went up is exactly the value's distance from below.

#include <cstdint>
#include <iostream>

#include "tilesim/model/rounding_unit.hpp"

namespace {

/// Gives the unit pins. Its `result` signal follows each rising edge.
class ClockedRounder : public sc_core::sc_module {
 public:
  SC_HAS_PROCESS(ClockedRounder);

  explicit ClockedRounder(const sc_core::sc_module_name& name) : sc_module(name) {
    SC_METHOD(round);
    sensitive << clock.pos();
    dont_initialize();
  }

  sc_core::sc_in<bool> clock{"clock"};
  sc_core::sc_in<float> value{"value"};
  sc_core::sc_in<std::uint64_t> randomBits{"random_bits"};
  tilesim::RoundingUnit unit{"unit"};

 private:
  void round() { unit.round({.values = {value}, .lanes = 1, .stochastic = true}, {randomBits}); }
};

}  // namespace

int sc_main(int /*argc*/, char** /*argv*/) {
  constexpr unsigned kPatterns = 1U << 13;  // A half has 13 bits fewer than a float.
  constexpr tilesim::HalfBits kHalf1025 = 0x6401;

  sc_core::sc_clock clock("clock", 1, sc_core::SC_NS);
  sc_core::sc_signal<float> value("value", 1024.25F);
  sc_core::sc_signal<std::uint64_t> randomBits("random_bits");
  ClockedRounder rounder("rounder");
  rounder.clock(clock);
  rounder.value(value);
  rounder.randomBits(randomBits);

  unsigned ups = 0;
  for (unsigned noise = 0; noise < kPatterns; ++noise) {
    randomBits = noise;
    sc_core::sc_start(clock.period());
    ups += rounder.unit.result == kHalf1025 ? 1 : 0;
  }
  std::cout << value << " rounded up to 1025 " << ups << " times in " << kPatterns << '\n';
  return ups == kPatterns / 4 && rounder.unit.roundedUp() == ups ? 0 : 1;
}
