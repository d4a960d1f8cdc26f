#include "model/test_chip.hpp"

#include <span>

#include "tilesim/isa/assembler.hpp"

namespace tilesim::test {

Target smallTarget(unsigned tiles, unsigned workers) {
  return {.tiles = tiles, .workers = workers};
}

std::shared_ptr<const Program> assembleFor(const Target& target, const std::string& text) {
  const Source source{"test.S", text, {{"CTXT_WORKERS", target.workers}, {"DATA", kData}}};
  return std::make_shared<const Program>(assemble({&source, 1}));
}

std::string onAllWorkers(const std::string& worker) {
  return ".supervisor; setzi $m1, worker; runall $m1, $m0, 0; sync 2; sync 3; .worker; .align 8; "
         "worker: " +
         worker;
}

std::vector<Way> waysToRun(unsigned tiles) {
  Way clocked{"clocked"};
  Way mixed{"every third tile clocked, on two threads", {.threads = 2}};
  for (unsigned tile = 0; tile < tiles; ++tile) {
    clocked.options.clocked.push_back(TileId{tile});
    if (tile % 3 == 1) mixed.options.clocked.push_back(TileId{tile});
  }
  std::vector<Way> ways{clocked, {"scalar", {.lockStep = false, .threads = 1}}, mixed};
  for (const unsigned bits : vectorWidths()) {
    ways.push_back(
        {"lock step, " + std::to_string(bits) + " bits", {.vectorBits = bits, .threads = 1}});
  }
  return ways;
}

TestChip::TestChip(const Target& target, const std::string& text, const SimulationOptions& options)
    : TestChip(target, assembleFor(target, text), options) {}

TestChip::TestChip(const Target& target, std::shared_ptr<const Program> code,
                   const SimulationOptions& options)
    : simulation(target, options), program(std::move(code)), tiles_(target.tiles) {
  simulation.load(program);
  simulation.attach(*this);
}

void TestChip::write(unsigned index, Address address, const std::vector<std::uint32_t>& words) {
  tile(index).write(address, std::as_bytes(std::span(words)));
}

std::vector<std::uint32_t> TestChip::read(unsigned index, Address address, std::size_t count) {
  std::vector<std::uint32_t> words(count);
  tile(index).read(address, std::as_writable_bytes(std::span(words)));
  return words;
}

Schedule TestChip::everyTile() const {
  Superstep step{.computeName = "test"};
  for (unsigned index = 0; index < tiles_; ++index) step.launches.push_back({TileId{index}, kData});
  return {{step}, {SuperstepId{0}}};
}

void TestChip::run() {
  try {
    statistics = simulation.run(everyTile());
  } catch (const TileFault&) {
    statistics = {};
  }
}

void TestChip::onPhase(const PhaseEvent& event) {
  if (event.phase != Phase::Compute) return;
  computeBegin = event.begin;
  computeCycles = event.end - event.begin;
}

}  // namespace tilesim::test
