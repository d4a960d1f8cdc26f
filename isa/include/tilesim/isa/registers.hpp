#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace tilesim {

enum class ContextKind : std::uint8_t { Worker, Supervisor };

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
inline constexpr unsigned kCount = 70;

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
};
inline constexpr unsigned kTileRegisters = 3;

constexpr unsigned indexOf(TileRegister r) { return static_cast<unsigned>(r); }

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

inline constexpr unsigned kSupervisorStatus = 0x01;
inline constexpr unsigned kControl = 0x02;
inline constexpr unsigned kTileId = 0x03;
inline constexpr unsigned kFpInitialControl = 0x20;
inline constexpr unsigned kFirstWorkerBase = 0x21;  // One for each worker.
inline constexpr unsigned kWeightPointer = 0x50;
inline constexpr unsigned kContextStatus = 0x72;

struct Name {
  std::string_view name;  // Without the dollar sign.
  unsigned index;
  std::optional<ContextKind> onlyIn;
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

/// Operands of `sync`.
inline constexpr std::uint32_t kSyncLocal = 2;
inline constexpr std::uint32_t kSyncChip = 3;

}  // namespace tilesim
