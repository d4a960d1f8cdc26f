// How long lock step takes over a loop of each single-slot arithmetic instruction.

#include <iostream>

#include <fmt/core.h>

#include "bench/race.hpp"
#include "tilesim/isa/assembler.hpp"
#include "tilesim/model/simulation.hpp"

namespace tilesim::bench {
namespace {

/// The row with its first form. Results go to $m0 or $a0 up, and sources come from $m4 or $a4 up.
std::string instructionOf(const Opcode& row) {
  std::string text(row.mnemonic);
  for (const OperandForm& operand : formsOf(row).front()) {
    const OperandShape shape = operand.shapes.front();
    const unsigned first = operand.written ? 0 : 4;
    text += &operand == formsOf(row).front().data() ? " " : ", ";
    switch (shape.kind) {
      case OperandShape::Kind::MainRegister: text += reg::nameOf(reg::m(first), shape.size); break;
      case OperandShape::Kind::AuxRegister: text += reg::nameOf(reg::a(first), shape.size); break;
      default: text += "1";
    }
  }
  return text;
}

/// Every worker of the chip repeats four bundles of the instruction.
Contender loopOf(const Opcode& row, unsigned vectorBits) {
  const std::string bundle = row.pipe == Pipe::Main ? "{{ {}; fnop }}" : "{{ nop; {} }}";
  const Source source{"loop.S", fmt::format(R"(
      .supervisor; setzi $m1, loop; runall $m1, $m0, 0; sync 2; sync 3
      .worker; .align 8
      loop: {{ rpt 250, 3; fnop }}; .rept 4; {}; .endr; exitz $mzero)",
                                            fmt::format(fmt::runtime(bundle), instructionOf(row)))};
  const auto chip = std::make_shared<Simulation>(
      Target(), SimulationOptions{.vectorBits = vectorBits, .threads = 1});
  chip->load(std::make_shared<const Program>(assemble({&source, 1})));

  Schedule schedule{.supersteps = {{}}, .order = {SuperstepId{0}}};
  std::uint32_t bits = 1;
  for (unsigned tile = 0; tile < kTiles; ++tile) {
    schedule.supersteps[0].launches.push_back({TileId{tile}, kInterleavedBase});
    for (unsigned worker = 0; worker < Target().workers; ++worker) {
      for (const Register r : {reg::m(4), reg::a(4), reg::a(5), reg::a(6), reg::a(7), reg::kTas}) {
        // Small and ordinary, both as a float and as two halves.
        bits = bits * 1664525 + 1013904223;
        chip->tile(TileId{tile}).reg(workerId(worker), r) = (bits >> 4 & 0x07FF07FF) | 0x20002000;
      }
    }
  }
  return timed([=] {
    chip->run(schedule);
    return 1000.0 * kTiles * Target().workers;
  });
}

bool isSingleSlotArithmetic(const Opcode& row) {
  const bool accessesMemory = row.mnemonic.starts_with("ld") || row.mnemonic.starts_with("st");
  // An issue of the matrix unit is dozens of multiplications, and has a benchmark of its own.
  const bool isMatrix = row.mnemonic.ends_with("amp") || row.mnemonic.ends_with("slic");
  return row.latency == LatencyClass::Single && !row.has(trait::kNotInRepeat) && !accessesMemory &&
         (!isMatrix || row.mnemonic.ends_with("clamp")) &&
         (row.generations & generation::kIpu2) != 0;
}

/// Prints the ten slowest. The ratio is the slowest one's time over that of `f32v2mul`.
void instructionsAgainstMultiply(benchmark::State& state, unsigned vectorBits) {
  if (!hasVectors(state, vectorBits)) return;
  const auto table = instructionTable();
  const Contender multiply =
      loopOf(*std::ranges::find(table, "f32v2mul", &Opcode::mnemonic), vectorBits);
  std::vector<std::pair<double, std::string_view>> slowdowns;
  while (state.KeepRunning()) {
    for (const Opcode& row : table) {
      if (!isSingleSlotArithmetic(row)) continue;
      const Contender loop = loopOf(row, vectorBits);
      std::vector<double> ratios(5);
      for (double& ratio : ratios) ratio = multiply() / loop();
      slowdowns.emplace_back(median(ratios), row.mnemonic);
    }
  }
  std::ranges::sort(slowdowns, std::greater());
  for (const auto& [slowdown, mnemonic] : std::span(slowdowns).first(10)) {
    std::cout << fmt::format("  {:14} {:.1f}\n", mnemonic, slowdown);
  }
  state.counters = {{"instructions", static_cast<double>(slowdowns.size())},
                    {"baseline/s", multiply()},
                    {"ratio", slowdowns.front().first}};
}

BENCHMARK_CAPTURE(instructionsAgainstMultiply, widest, 0)->Iterations(1);
BENCHMARK_CAPTURE(instructionsAgainstMultiply, 256_bits, 256)->Iterations(1);

}  // namespace
}  // namespace tilesim::bench
