// A user's own SystemC program: a Tile behind its socket, a unit alone, and a whole Simulation
// beside them. It exits with the number of checks that failed.

#include <array>
#include <bit>
#include <iostream>

#include <tlm_utils/simple_initiator_socket.h>

#include "model/test_chip.hpp"
#include "tilesim/model/tile.hpp"

namespace {

using namespace tilesim;
using test::kData;

int failures = 0;

void check(bool holds, const char* what) {
  if (!holds) std::cerr << "failed: " << what << '\n';
  failures += holds ? 0 : 1;
}

// Each of two workers masks a pair with probability one, and rounds it stochastically.
const std::string kProgram = test::onAllWorkers(R"(
    setzi $a0, 1 << 19; uput $FP_CTL, $a0; uput $PRNG_SEED, $a0; setzi $a2, 65536
    ld64 $a0:1, $mvertex_base, 0; f32v2rmask $a0:1, $a0:1, $a2; f32v2tof16 $a0, $a0:1
    st32 $a0, $mvertex_base, 2; exitz $mzero)");
constexpr std::array kInputs{1.5F, -2.0F};
constexpr std::uint32_t kHalves = 0xC0003E00;

class Testbench : public sc_core::sc_module {
 public:
  SC_HAS_PROCESS(Testbench);

  explicit Testbench(const sc_core::sc_module_name& name) : sc_module(name) {
    tile_.clock(clock_);
    socket_.bind(tile_.socket);
    SC_THREAD(drive);
  }

  bool finished = false;

 private:
  tlm::tlm_response_status access(tlm::tlm_command command, Address address, void* data,
                                  unsigned bytes) {
    tlm::tlm_generic_payload payload;
    payload.set_command(command);
    payload.set_address(address);
    payload.set_data_ptr(static_cast<unsigned char*>(data));
    payload.set_data_length(bytes);
    sc_core::sc_time delay;
    socket_->b_transport(payload, delay);
    return payload.get_response_status();
  }

  void drive() {
    std::array inputs = kInputs;
    std::uint32_t halves = 0;
    tile_.load(test::assembleFor(target_, kProgram));
    access(tlm::TLM_WRITE_COMMAND, kData, inputs.data(), sizeof inputs);
    tile_.start(kMemoryBase, kData);
    wait(tile_.stopped());

    access(tlm::TLM_READ_COMMAND, kData + 8, &halves, 4);
    check(halves == kHalves && !tile_.fault(), "the tile's result");
    check(tile_.cycles() == 6 + 2 + 2 * 9 + 6 + 1, "the tile's cycles");
    check(
        tile_.prng.draws() == 4 && tile_.rmask.lanesSeen() == 4 && tile_.rounding.lanesSeen() == 4,
        "the work passes through the units");
    check(tile_.rmask.kept.read() == 0b11 && tile_.rounding.result.read() == 0x3E00 &&
              tile_.prng.s0.read() == tile_.view().generator(workerId(1)).s0,
          "the units' signals");
    check(access(tlm::TLM_READ_COMMAND, 0, &halves, 4) == tlm::TLM_ADDRESS_ERROR_RESPONSE,
          "an unmapped address");

    // The noise of lane 0 is all ones, and of lane 1 zero.
    alone_.round({{1.0001F, 1.0009F}, 2, true}, {0xFFFF, 0});
    check(alone_.roundedUp() == 1 && alone_.roundedDown() == 1, "a unit alone");
    finished = true;
    sc_core::sc_pause();
  }

  Target target_ = test::smallTarget(1, 2);
  sc_core::sc_clock clock_{"clock", 1, sc_core::SC_NS};
  Tile tile_{"tile", target_};
  RoundingUnit alone_{"alone"};
  tlm_utils::simple_initiator_socket<Testbench> socket_{"socket"};
};

void runAWholeChip() {
  test::TestChip chip(test::smallTarget(2, 2), kProgram, {.clocked = {TileId{0}}});
  chip.write(1, kData,
             {std::bit_cast<std::uint32_t>(kInputs[0]), std::bit_cast<std::uint32_t>(kInputs[1])});
  chip.run();
  check(chip.read(1, kData + 8, 1).front() == kHalves, "a Simulation beside the user's kernel");
}

}  // namespace

int sc_main(int /*argc*/, char** /*argv*/) {
  const Testbench bench("bench");
  runAWholeChip();
  sc_core::sc_start(1, sc_core::SC_US);
  runAWholeChip();
  check(bench.finished, "the testbench reached its end");
  return failures;
}
