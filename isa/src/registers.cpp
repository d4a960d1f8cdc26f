#include "tilesim/isa/registers.hpp"

#include <array>

#include <fmt/core.h>

namespace tilesim {

std::string_view describe(Generations only) {
  return only == generation::kIpu21 ? "the ipu21 (target c600)" : "the ipu2 (targets mk2 and bow)";
}

std::string reg::nameOf(Register first, unsigned count) {
  if (first == a(14) && count == 2) return "$azeros";
  if (count > 1)
    return fmt::format("${}{}:{}", "ma"[first / 16], first % 16, first % 16 + count - 1);
  switch (first) {
    case kWorkerBase: return "$mworker_base";
    case kVertexBase: return "$mvertex_base";
    case kMZero: return "$mzero";
    case kAZero: return "$azero";
    case kFpStatus: return "$FP_STS";
    case kFpControl: return "$FP_CTL";
    case kTas: return "$TAS";
    case kFpFormats: return "$FP_NFMT";
    case kFpScale: return "$FP_SCL";
    case kRepeatCount: return "$REPEAT_COUNT";
    case kRepeatFirst: return "$REPEAT_FIRST";
    case kRepeatEnd: return "$REPEAT_END";
    default: break;
  }
  if (first >= accumulator(0)) return fmt::format("$AACC[{}]", first - accumulator(0));
  return fmt::format("${}{}", "ma"[first / 16], first % 16);
}

std::span<const csr::Name> csr::names() {
  using enum ContextKind;
  static constexpr auto kNames = std::to_array<Name>({
      {"PC", kPc},
      {"DBG_DATA", kDebugData},
      {"DBG_BRK_ID", kDebugBreakId},

      {"WSR", kWorkerStatus, Worker},
      {"VERTEX_BASE", kVertexBase, Worker},
      {"WORKER_BASE", kWorkerBase, Worker},
      {"REPEAT_COUNT", kRepeatCount, Worker},
      {"REPEAT_FIRST", kRepeatFirst, Worker},
      {"REPEAT_END", kRepeatEnd, Worker},
      {"COUNT_L", kCountLow, Worker},
      {"COUNT_U", kCountHigh, Worker},
      {"FP_STS", kFpStatus, Worker},
      {"FP_CLR", kFpClear, Worker},
      {"FP_CTL", kFpControl, Worker},
      {"PRNG_0_0", kPrng, Worker},
      {"PRNG_0_1", kPrng + 1, Worker},
      {"PRNG_1_0", kPrng + 2, Worker},
      {"PRNG_1_1", kPrng + 3, Worker},
      {"PRNG_SEED", kPrngSeed, Worker},
      {"TAS", kTas, Worker},
      {"FP_NFMT", kFpFormats, Worker, generation::kIpu21},
      {"FP_SCL", kFpScale, Worker, generation::kIpu21},

      {"SSR", kSupervisorStatus, Supervisor},
      {"CR", kControl, Supervisor},
      {"TILE_ID", kTileId, Supervisor},
      {"FP_ICTL", kFpInitialControl, Supervisor},
      {"FP_INFMT", kFpInitialFormats, Supervisor, generation::kIpu21},
      {"FP_ISCL", kFpInitialScale, Supervisor, generation::kIpu21},
      {"WORKER0_BASE", kFirstWorkerBase, Supervisor},
      {"WORKER1_BASE", kFirstWorkerBase + 1, Supervisor},
      {"WORKER2_BASE", kFirstWorkerBase + 2, Supervisor},
      {"WORKER3_BASE", kFirstWorkerBase + 3, Supervisor},
      {"WORKER4_BASE", kFirstWorkerBase + 4, Supervisor},
      {"WORKER5_BASE", kFirstWorkerBase + 5, Supervisor},
      {"WORKER6_BASE", kFirstWorkerBase + 6, Supervisor},
      {"WORKER7_BASE", kFirstWorkerBase + 7, Supervisor},
      {"CCCSLOAD", kWeightPointer, Supervisor},
      {"SCOUNT_L", kCountLow, Supervisor},
      {"SCOUNT_U", kCountHigh, Supervisor},
      {"CTXT_STS", kContextStatus, Supervisor},
  });
  return kNames;
}

}  // namespace tilesim
