// One tile in your own sc_main. The testbench moves data through the tile's TLM socket, runs a
// codelet that doubles it, and exits with 0 if the result is right.

#include <array>
#include <iostream>
#include <memory>

#include <tlm_utils/simple_initiator_socket.h>

#include "tilesim/isa/assembler.hpp"
#include "tilesim/model/tile.hpp"

namespace {

/// The supervisor gets the data's address in $m0. Each worker doubles one float.
constexpr const char* kDoubling = R"(
.supervisor
  setzi  $m1, double
  runall $m1, $m0, 1       // Worker n's vertex base is one word further on.
  sync   3                 // Waits for the workers, and stops the tile.
.worker
double:
  ld32   $a0, $mvertex_base, 0
  f32add $a0, $a0, $a0
  st32   $a0, $mvertex_base, 0
  exitz  $mzero
)";

constexpr tilesim::Address kData = 0x80000;  // Far from the code: a load beside a fetch faults.
using Floats = std::array<float, 6>;

class Testbench : public sc_core::sc_module {
 public:
  SC_HAS_PROCESS(Testbench);

  explicit Testbench(const sc_core::sc_module_name& name) : sc_module(name) {
    tile_.clock(clock_);
    socket_.bind(tile_.socket);
    SC_THREAD(drive);
  }

  bool passed = false;

 private:
  void transfer(tlm::tlm_command command, Floats& values) {
    tlm::tlm_generic_payload payload;
    payload.set_command(command);
    payload.set_address(kData);
    payload.set_data_ptr(reinterpret_cast<unsigned char*>(values.data()));
    payload.set_data_length(sizeof values);
    sc_core::sc_time delay;
    socket_->b_transport(payload, delay);
    if (payload.is_response_error()) SC_REPORT_ERROR(name(), payload.get_response_string().c_str());
  }

  void drive() {
    const tilesim::Source source{"doubling.S", kDoubling};
    tile_.load(std::make_shared<tilesim::Program>(tilesim::assemble({&source, 1})));

    Floats values{1, 2, 3, 4, 5, 6};
    transfer(tlm::TLM_WRITE_COMMAND, values);
    tile_.start(tilesim::kMemoryBase, kData);
    wait(tile_.stopped());
    transfer(tlm::TLM_READ_COMMAND, values);

    for (const float value : values) std::cout << value << ' ';
    std::cout << "after " << tile_.cycles() << " cycles, at " << sc_core::sc_time_stamp() << '\n';
    passed = !tile_.fault() && values == Floats{2, 4, 6, 8, 10, 12};
    sc_core::sc_stop();
  }

  sc_core::sc_clock clock_{"clock", 1, sc_core::SC_NS};
  tilesim::Tile tile_{"tile", tilesim::Target()};
  tlm_utils::simple_initiator_socket<Testbench> socket_{"socket"};
};

}  // namespace

int sc_main(int /*argc*/, char** /*argv*/) {
  const Testbench testbench("testbench");
  sc_core::sc_start();
  return testbench.passed ? 0 : 1;
}
