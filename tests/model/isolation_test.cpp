// A codelet reaches its own tile's memory and nothing else of the host's.

#include <array>

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "model/test_chip.hpp"

namespace tilesim::test {
namespace {

constexpr Address kMemoryEnd = MemoryMap().end;

/// The instruction, with $m0 as its address or $m2:3 as its packed pointers.
std::string accessThrough(const Opcode& opcode) {
  if (opcode.has(trait::kSupervisorOnly)) {
    return fmt::format("put $CCCSLOAD, $m0; {} 0", opcode.mnemonic);
  }
  constexpr std::array kData = {"$m4", "$a0", "$a0:1", "$a0:3"};
  constexpr std::array kAddresses = {"$m0, $mzero, 0",
                                     "$mzero, $m0+=, 1",
                                     "$m0, $mzero",
                                     "$m0+=, $mzero",
                                     "$m0++, $m1, $mzero",
                                     "$m2:3+=, $mzero, 0",
                                     "$a4:5, $m2:3+=, $mzero, 0",
                                     "$a4, $m2:3+=, $mzero, 0",
                                     "$m1++, $m0, $m6@",
                                     "$m0, $m6++, $m7>>"};
  for (const char* data : kData) {
    for (const char* address : kAddresses) {
      const std::string text = fmt::format("{} {}, {}", opcode.mnemonic, data, address);
      try {
        assembleFor(smallTarget(1), text);
        return text;
      } catch (const Error&) {
        continue;
      }
    }
  }
  ADD_FAILURE() << "no operands fit " << opcode.mnemonic;
  return "nop";
}

/// The tiles from `firstWild` on use that address, and those before them a good one.
std::vector<FaultReport> faultsOf(const std::shared_ptr<const Program>& program, const Way& way,
                                  Address wild, unsigned firstWild) {
  constexpr unsigned kTiles = 3;
  Target target = smallTarget(kTiles, 1);
  target.generation = Generation::Ipu21;  // It has every load and store.
  TestChip chip(target, program, way.options);
  for (unsigned tile = 0; tile < kTiles; ++tile) {
    chip.write(tile, kData, {tile < firstWild ? kData + 0x10000 : wild});
  }
  chip.run();
  return chip.faults;
}

TEST(Isolation, EveryLoadAndStoreFaultsOutsideTheTile) {
  for (const Opcode& opcode : instructionTable()) {
    if (!opcode.mnemonic.starts_with("ld") && !opcode.mnemonic.starts_with("st")) continue;
    const bool loadsWeights = opcode.has(trait::kSupervisorOnly);
    const bool isPacked = opcode.mnemonic.ends_with("pace") || loadsWeights;
    const auto program = assembleFor(
        smallTarget(1, 1),
        loadsWeights ? ".supervisor; ld32 $m0, $m0, 0; " + accessThrough(opcode) + "; sync 3"
                     : onAllWorkers(fmt::format(
                           "ld32 $m0, $mvertex_base, 0; setzi $m1, DATA; setzi $m5, 0xA0000;"
                           "setzi $m6, 8; tapack $m2:3, {}; {}; exitz $mzero",
                           opcode.mnemonic == "st64pace" ? "$m1, $m1, $m0" : "$m0, $m1, $m5",
                           accessThrough(opcode))));
    for (const Address wild : {0U, kMemoryBase - 16, kMemoryEnd, kAddressLimit + kData,
                               0x80000000 + kData, 0xFFFFFFF0}) {
      if (isPacked && wild % kAddressLimit == kData) continue;  // It is cut to a good address.
      for (const Way& way : waysToRun(3)) {
        for (const unsigned firstWild : {0, 2}) {  // One address for all, then one each.
          const std::vector<FaultReport> faults = faultsOf(program, way, wild, firstWild);
          ASSERT_TRUE(!faults.empty() && faults[0].tile == TileId{firstWild} &&
                      faults[0].fault.cause == FaultCause::UnmappedAddress)
              << opcode.mnemonic << " at " << wild << ", " << way.name;
        }
      }
    }
  }
}

TEST(Isolation, ATileThatFillsItsMemoryAndRunsOnTouchesNoOther) {
  const std::string flood = onAllWorkers(
      "ld32 $m0, $mvertex_base, 0; brz $m0, 2f; not64 $a0:1, $azeros;"
      "1: st64step $a0:1, $mzero, $m0+=, 1; bri 1b; 2: exitz $mzero");
  constexpr Address kFirst = kMemoryEnd - 0x1000;
  constexpr std::size_t kWords = (kMemoryEnd - kFirst) / 4;
  for (const Way& way : waysToRun(3)) {
    TestChip chip(smallTarget(3, 1), flood, way.options);
    chip.write(1, kData, {kFirst});
    chip.run();
    ASSERT_EQ(chip.faults.size(), 1) << way.name;
    EXPECT_TRUE(chip.faults[0].fault == (Fault{FaultCause::UnmappedAddress, kMemoryEnd}));
    for (const unsigned tile : {0, 1, 2}) {
      EXPECT_EQ(chip.read(tile, kFirst, kWords), std::vector(kWords, tile == 1 ? ~0U : 0U));
    }
  }
}

}  // namespace
}  // namespace tilesim::test
