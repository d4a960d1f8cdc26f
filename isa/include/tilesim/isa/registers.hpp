#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace tilesim {

enum class ContextKind : std::uint8_t { Worker, Supervisor };

/// A design of tile, with its instruction set.
enum class Generation : std::uint8_t { Ipu2, Ipu21 };

/// Those that have an instruction or a register. A bit set.
using Generations = std::uint8_t;
constexpr Generations setOf(Generation tile) {
  return static_cast<Generations>(1U << static_cast<unsigned>(tile));
}
namespace generation {
inline constexpr Generations kIpu2 = setOf(Generation::Ipu2);
inline constexpr Generations kIpu21 = setOf(Generation::Ipu21);
inline constexpr Generations kAll = kIpu2 | kIpu21;
}  // namespace generation

/// For a set of one: "the ipu21 (target c600)".
std::string_view describe(Generations only);

/// One numbering for every 32-bit word that a context keeps, named in source or not.
using Register = std::uint8_t;

namespace reg {

constexpr Register m(unsigned n) { return static_cast<Register>(n); }
constexpr Register a(unsigned n) { return static_cast<Register>(16 + n); }
constexpr Register accumulator(unsigned n) { return static_cast<Register>(32 + n); }

inline constexpr unsigned kAccumulators = 32;

inline constexpr Register kLink = m(10);
inline constexpr Register kStackPointer = m(11);
inline constexpr Register kWorkerBase = m(12);
inline constexpr Register kVertexBase = m(13);
inline constexpr Register kMZero = m(15);
inline constexpr Register kAZero = a(15);
inline constexpr Register kFpStatus = 64;
inline constexpr Register kFpControl = 65;  // The supervisor's is $FP_ICTL.
inline constexpr Register kTas = 66;
inline constexpr Register kRepeatCount = 67;
inline constexpr Register kRepeatFirst = 68;
inline constexpr Register kRepeatEnd = 69;
// Only the ipu21 has these two. The supervisor's are $FP_INFMT and $FP_ISCL.
inline constexpr Register kFpFormats = 70;
inline constexpr Register kFpScale = 71;
inline constexpr unsigned kCount = 72;

/// Writes to $m12-15 and $a8-15 are dropped.
constexpr bool isWritable(Register r) { return r < m(12) || (r >= a(0) && r < a(8)) || r > a(15); }

/// As written in source: "$m3", "$azero", or with a count "$a0:1".
std::string nameOf(Register first, unsigned count = 1);

}  // namespace reg

/// One numbering for every 32-bit word that all the contexts of a tile share.
enum class TileRegister : std::uint8_t {
  DebugData,
  WeightPointer,
  ExitFailed,  // The inverse of $SSR.LC.
  /// The simulator's own. Whatever writes a weight changes it, so that lock step can keep the
  /// weights in a wider form.
  WeightVersion,
  FirstWeight,
};

constexpr unsigned indexOf(TileRegister r) { return static_cast<unsigned>(r); }

inline constexpr unsigned kWeightRegisters = 128;
inline constexpr unsigned kTileRegisters = indexOf(TileRegister::FirstWeight) + kWeightRegisters;

constexpr TileRegister weightRegister(unsigned index) {
  return static_cast<TileRegister>(indexOf(TileRegister::FirstWeight) + index);
}
/// Each of the matrix unit's 16 units has eight. Two make a weight word, the low half first.
constexpr TileRegister weightRegister(unsigned unit, unsigned column) {
  return weightRegister(8 * unit + column);
}

/// Control and status registers. `get` and `put` reach those below 0x100, `uget` and `uput` the
/// rest. Some indices mean one thing to a worker and another to the supervisor.
namespace csr {

inline constexpr unsigned kUpper = 0x100;

inline constexpr unsigned kPc = 0x00;
inline constexpr unsigned kCountLow = 0x60;
inline constexpr unsigned kCountHigh = 0x61;
inline constexpr unsigned kDebugData = 0x70;
inline constexpr unsigned kDebugBreakId = 0x71;

inline constexpr unsigned kWorkerStatus = 0x01;
inline constexpr unsigned kVertexBase = 0x02;
inline constexpr unsigned kWorkerBase = 0x03;
inline constexpr unsigned kRepeatCount = 0x04;
inline constexpr unsigned kRepeatFirst = 0x05;
inline constexpr unsigned kRepeatEnd = 0x06;
inline constexpr unsigned kFpStatus = 0x100;
inline constexpr unsigned kFpClear = 0x101;
inline constexpr unsigned kFpControl = 0x102;
inline constexpr unsigned kPrng = 0x103;  // The first of four words.
inline constexpr unsigned kPrngSeed = 0x107;
inline constexpr unsigned kTas = 0x108;
inline constexpr unsigned kFpFormats = 0x109;
inline constexpr unsigned kFpScale = 0x10A;

inline constexpr unsigned kSupervisorStatus = 0x01;
inline constexpr unsigned kControl = 0x02;
inline constexpr unsigned kTileId = 0x03;
inline constexpr unsigned kFpInitialControl = 0x20;
inline constexpr unsigned kFirstWorkerBase = 0x21;  // One for each worker.
inline constexpr unsigned kFpInitialFormats = 0x31;
inline constexpr unsigned kFpInitialScale = 0x33;
inline constexpr unsigned kWeightPointer = 0x50;
inline constexpr unsigned kContextStatus = 0x72;

struct Name {
  std::string_view name;  // Without the dollar sign.
  unsigned index;
  std::optional<ContextKind> onlyIn;
  Generations generations = generation::kAll;
};

std::span<const Name> names();

}  // namespace csr

/// Fields of $FP_CTL and $FP_CLR. In both, as in $FP_STS, the low three bits are the `FpFlags`.
inline constexpr std::uint32_t kFpFlagBits = 0b111;
inline constexpr std::uint32_t kFpZeroAccumulators = 1U << 3;
inline constexpr std::uint32_t kFpStochasticRounding = 1U << 19;
inline constexpr std::uint32_t kFpNanOnOverflow = 1U << 20;
inline constexpr std::uint32_t kFpControlBits =
    kFpFlagBits | kFpStochasticRounding | kFpNanOnOverflow;

/// Fields of $FP_NFMT and $FP_SCL.
inline constexpr std::uint32_t kFpWeightFormat = 1;
inline constexpr std::uint32_t kFpOperandFormat = 2;
inline constexpr std::uint32_t kFpScaleBits = 0x3F;

/// Operands of `sync`.
inline constexpr std::uint32_t kSyncLocal = 2;
inline constexpr std::uint32_t kSyncChip = 3;

}  // namespace tilesim
