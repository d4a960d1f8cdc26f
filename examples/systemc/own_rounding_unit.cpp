// Two tiles run one codelet, which rounds 1025.75 to half precision. One has a rounding unit of
// ours bound in place of its own. It exits with 0 if they give 1026 and 1025.

#include <bit>
#include <iostream>

#include "tilesim/isa/assembler.hpp"
#include "tilesim/model/tile.hpp"

namespace {

/// A cheaper unit, which always rounds towards zero.
class TruncatingUnit : public sc_core::sc_module, public tilesim::RoundingInterface {
 public:
  explicit TruncatingUnit(const sc_core::sc_module_name& name) : sc_module(name) {}

  /// Stochastic rounding without noise truncates.
  tilesim::RoundingResult round(const tilesim::RoundingRequest& request,
                                const tilesim::Draw& /*draw*/) override {
    return tilesim::roundToHalves({request.values, request.lanes, true, request.nanOnOverflow}, {});
  }
};

constexpr const char* kCast = R"(
.supervisor
  setzi    $m1, cast
  run      $m1, $mzero, 0
  sync     3
.worker
cast:
  f32tof16 $a1, $a0
  exitz    $mzero
)";

}  // namespace

int sc_main(int /*argc*/, char** /*argv*/) {
  using namespace tilesim;
  sc_core::sc_clock clock("clock", 1, sc_core::SC_NS);
  Tile standard("standard", Target());
  Tile changed("changed", Target());
  TruncatingUnit truncating("truncating");
  changed.roundingPort.bind(truncating);

  const Source source{"cast.S", kCast};
  const auto program = std::make_shared<Program>(assemble({&source, 1}));
  for (Tile* tile : {&standard, &changed}) {
    tile->clock(clock);
    tile->load(program);
    tile->view().reg(workerId(0), reg::a(0)) = std::bit_cast<std::uint32_t>(1025.75F);
    tile->start(kMemoryBase);
  }
  sc_core::sc_start(100, sc_core::SC_NS);

  const auto resultOf = [](const Tile& tile) {
    return halfToFloat(static_cast<HalfBits>(tile.worker(0).registers.read()[reg::a(1)]));
  };
  std::cout << "the chip's unit gives " << resultOf(standard) << ", and ours " << resultOf(changed)
            << '\n';
  return resultOf(standard) == 1026 && resultOf(changed) == 1025 ? 0 : 1;
}
