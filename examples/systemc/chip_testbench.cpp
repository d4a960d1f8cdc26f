// A chip of four tiles in your own sc_main. Tile 0 sends a number to the others, and each
// multiplies it by its own. Tile 1 is clocked, and goes into chip.vcd. It exits with 0 if the
// products are right.

#include <array>
#include <iostream>

#include "tilesim/isa/assembler.hpp"
#include "tilesim/model/chip.hpp"

namespace {

using namespace tilesim;

/// The supervisor gets the number's address in $m0.
constexpr const char* kMultiply = R"(
.supervisor
  ld32 $m1, $m0, 0
  get  $m2, $TILE_ID
  mul  $m1, $m1, $m2
  st32 $m1, $m0, 0
  sync 3
)";

constexpr Address kData = 0x80000;
constexpr unsigned kTiles = 4;

class Testbench : public sc_core::sc_module {
 public:
  SC_CTOR(Testbench) { SC_THREAD(drive); }

  Chip chip{"chip", {.tiles = kTiles}, {.clocked = {TileId{1}}}};
  bool passed = false;

 private:
  void drive() {
    const Source source{"multiply.S", kMultiply};
    chip.load(std::make_shared<Program>(assemble({&source, 1})));
    std::array<std::uint32_t, kTiles> numbers{7};
    chip.tile(TileId{0}).write(kData, std::as_bytes(std::span(numbers).first(1)));

    std::vector<TileAddress> others;
    for (unsigned tile = 1; tile < kTiles; ++tile) others.push_back({TileId{tile}, kData});
    const Superstep step{.messages = {{{TileId{0}, kData}, 1, others}}, .launches = others};
    const Schedule schedule{.supersteps = {step}, .order = {SuperstepId{0}}};
    chip.start(schedule);
    wait(chip.stopped());
    const RunStatistics statistics = chip.finish();

    for (unsigned tile = 0; tile < kTiles; ++tile) {
      chip.tile(TileId{tile}).read(kData, std::as_writable_bytes(std::span(&numbers[tile], 1)));
      std::cout << numbers[tile] << ' ';
    }
    std::cout << "after " << statistics.cycles() << " cycles, at " << sc_core::sc_time_stamp()
              << '\n';
    passed = numbers == std::array<std::uint32_t, kTiles>{7, 7, 14, 21};
  }
};

}  // namespace

int sc_main(int /*argc*/, char** /*argv*/) {
  const Testbench testbench("testbench");
  sc_core::sc_trace_file* file = sc_core::sc_create_vcd_trace_file("chip");
  sc_trace(file, testbench.chip, "chip");
  sc_core::sc_start();
  sc_core::sc_close_vcd_trace_file(file);
  return testbench.passed ? 0 : 1;
}
