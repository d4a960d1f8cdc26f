#include <array>

#include "tilesim/model/target.hpp"

namespace tilesim {

std::string_view nameOf(Basis basis) {
  constexpr std::array kNames{"matches hardware", "documented", "assumed"};
  return kNames.at(static_cast<std::size_t>(basis));
}

std::span<const ModelledBehaviour> modelledBehaviours() {
  using enum Basis;
  // clang-format off
  static constexpr auto kBehaviours = std::to_array<ModelledBehaviour>({
    {"The generator is xoroshiro128aox, and a draw is two steps", MatchesHardware},
    {"Stochastic rounding of a positive, normal value in lane 0", MatchesHardware},
    {"Stochastic rounding of other lanes, negative values, subnormals and overflows", Documented},
    {"How the instructions for uniform and normal numbers, and rmask, use their random bits", Documented},
    {"Integer, permute, load and store instructions", Documented},
    {"Floating-point results and flags, with flushed f32 subnormals and no f16 infinity", Documented},
    {"The memory map, and faults on alignment, element clashes and fetch clashes", Documented},
    {"Contexts issue in rotation; a bundle takes one slot, and a repeat costs nothing a pass", Documented},
    {"How AMP, SLIC, the transposes and the sparse loads move data, with their flags and draws", Documented},
    {"The ipu21's FP8 formats and conversions, and that its matrix unit never rounds stochastically", Documented},
    {"A dot product of AMP or SLIC is the exact sum, rounded once to nearest", Assumed},
    {"The bit positions of the flags of AMP and SLIC", Assumed},
    {"Weight loads issue one a cycle and take effect at once; bits 0 to 2 of $CR clear and set $SSR.LC, and zero the weights", Assumed},
    {"The ipu21 lacks f16v4sihoamp and f16v4sihoslic, and rounds FP8 values between 2^-25 and 2^-24 up to a half", Assumed},
    {"The indices of the workers' CSRs, $FP_ICTL, $CCCSLOAD and $CTXT_STS, as in the tests of Graphcore's assembler", Documented},
    {"The f32 NaN is 0x7FD9C07E", Assumed},
    {"exp, log, sigmoid, tanh, 1/sqrt and f16 dot products are correctly rounded", Assumed},
    {"A multi-slot instruction always takes its worst case, and delays only its own worker", Assumed},
    {"A branch that is not taken pays nothing for a misaligned target", Assumed},
    {"When brnzdec does not branch, it leaves its register at zero", Assumed},
    {"The codes that f32class gives, except for the NaNs and -0; the bit positions of the flags of the gina instructions", Assumed},
    {"Registers without storage read as zero; $TAS and $REPEAT_FIRST/END survive a launch", Assumed},
    {"The indices of $SSR, $CR, $TILE_ID, $WORKERn_BASE and $SCOUNT are the first-generation chip's", Assumed},
    {"The instruction run takes the lowest idle worker; workers start in the next rotation, in order", Assumed},
    {"sync issues once the rotation in which the last worker exits is over", Assumed},
    {"A fault halts its whole tile at once, and a faulting load or store cancels its partner's draw", Assumed},
    {"Every superstep starts with a chip-wide sync", Assumed},
    {"The exchange has one latency for every pair of tiles, and needs no instructions", Assumed},
    {"A branch between steps costs a sync and the exchange of its predicate to every tile", Assumed},
    {"A link needs no instructions, and its time covers the moves on each chip", Assumed},
    {"The host's reads and writes take no simulated time", Assumed},
  });
  // clang-format on
  return kBehaviours;
}

}  // namespace tilesim
