// A user's own SystemC program: a Tile behind its socket, a unit alone, and a whole Simulation
// beside them. It exits with the number of checks that failed.

#include <array>
#include <bit>
#include <fstream>
#include <iostream>
#include <sstream>

#include <tlm_utils/simple_initiator_socket.h>

#include "model/test_chip.hpp"
#include "tilesim/model/chip.hpp"

namespace {

using namespace tilesim;
using test::kData;

int failures = 0;

void check(bool holds, const char* what) {
  if (!holds) std::cerr << "failed: " << what << '\n';
  failures += holds ? 0 : 1;
}

template <typename Exception, typename Function>
bool throws(Function function) {
  try {
    function();
  } catch (const Exception&) {
    return true;
  }
  return false;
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
  SC_CTOR(Testbench) {
    tile_.clock(clock_);
    socket_.bind(tile_.socket);
    SC_THREAD(drive);
  }

  const Tile& tile() const { return tile_; }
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
    checkDebugTransport();
    checkStateHasOneCopy();
    checkChip();
    finished = true;
    sc_core::sc_pause();
  }

  void checkDebugTransport() {
    std::array<std::uint32_t, 2> words{};
    unsigned char enables = TLM_BYTE_DISABLED;
    tlm::tlm_generic_payload payload;
    payload.set_read();
    payload.set_address(kData + 4);
    payload.set_data_ptr(reinterpret_cast<unsigned char*>(words.data()));
    payload.set_data_length(sizeof words);
    payload.set_byte_enable_ptr(&enables);
    payload.set_byte_enable_length(1);
    payload.set_streaming_width(4);
    check(socket_->transport_dbg(payload) == 8 && words[1] == kHalves,
          "a debug access ignores byte enables and streaming");
  }

  void checkStateHasOneCopy() {
    GeneratorState before{1, 2};
    GeneratorState during{3, 4};
    tile_.load(test::assembleFor(target_, test::onAllWorkers(R"(
        f32div $a0, $azero, $azero; st32 $m0, $mvertex_base, 5; urand32 $a3; exitz $mzero)")));
    tile_.prng.setState(workerId(0), before);
    tile_.start(kMemoryBase, kData);
    const Worker& worker = tile_.worker(1);
    const auto activityOf = [](const Context& context) {
      return static_cast<ContextActivity>(context.activity.read());
    };
    while (worker.registers.read()[reg::kFpStatus] != kInvalid)
      wait(worker.registers.default_event());
    check(activityOf(worker) == ContextActivity::Waiting &&
              activityOf(tile_.supervisor()) == ContextActivity::Waiting,
          "the contexts' signals during a division");
    wait(tile_.store.default_event());
    check(
        tile_.store.read() == MemoryPortSignals{4, kData + 20, 0} && tile_.load0.read().bytes == 0,
        "the memory ports");
    tile_.view().setGenerator(workerId(1), during);
    wait(tile_.stopped());

    check(tile_.view().reg(workerId(0), reg::a(3)) == static_cast<std::uint32_t>(draw(before).r0),
          "a state that is set before the run");
    check(worker.registers.read()[reg::a(3)] == static_cast<std::uint32_t>(draw(during).r0),
          "a state that is set during the run");
    check(activityOf(worker) == ContextActivity::Idle, "a worker that has exited");
  }

  /// It starts in the middle of one of its cycles, and runs again after a fault.
  void checkChip() {
    test::TestChip reference(test::smallTarget(2, 2), kProgram);
    const Schedule schedule = reference.everyTile();
    reference.run();
    for (const bool traps : {true, false}) {
      chip_.load(traps ? test::assembleFor(target_, ".supervisor; trap 0") : reference.program);
      chip_.start(schedule);
      check(throws<Error>([&] { chip_.finish(); }), "a run that is not over");
      wait(chip_.stopped());
      check(traps ? throws<TileFault>([&] { chip_.finish(); })
                  : chip_.finish().cycles() == reference.statistics.cycles(),
            "a chip in the user's kernel");
    }
    Tile& inside = chip_.clockedTile(TileId{1});
    check(inside.prng.draws() == 4 && inside.rmask.kept.read() == 0b11, "a chip's clocked tile");
    check(throws<Error>([&] { inside.start(kMemoryBase); }), "starting a chip's tile by hand");
  }

  Chip chip_{"chip", test::smallTarget(2, 2), {.clocked = {TileId{1}}}};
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
  sc_core::sc_trace_file* file = sc_core::sc_create_vcd_trace_file("with_sc_main");
  sc_trace(file, bench.tile(), "tile");
  runAWholeChip();
  sc_core::sc_start(1, sc_core::SC_US);
  sc_core::sc_close_vcd_trace_file(file);
  std::ostringstream waveform;
  waveform << std::ifstream("with_sc_main.vcd").rdbuf();
  for (const char* text :
       {"module worker1", " FP_STS ", " noises3 ", "b11000000000000000011111000000000 "}) {
    check(waveform.str().find(text) != std::string::npos, text);
  }
  runAWholeChip();
  check(bench.finished, "the testbench reached its end");
  return failures;
}
