#pragma once

#include <string>
#include <vector>

#include "tilesim/isa/fault.hpp"

namespace tilesim::test {

/// Code, the state that it starts from, and everything that it must change and do.
///
/// State is written as `name=lanes`, the lanes filling that word and those after it:
///
///     m1=-1 a2=0xFF,7 a4=f:1.5,inf a6=h:1,-0,nan,snan @0x80000=1,2
///
/// `f:` and `h:` round each lane to float or half. There `nan` is the chip's own NaN, `qnan`
/// another quiet one, `snan` a signalling one and `ones` a full mask. The other names are:
///
///     accN            accumulator N, the lanes going to every second one
///     sts, ctl, tas   $FP_STS, $FP_CTL, $TAS, with names for bits: `ctl=ESR|INV`
///     nfmt, scl       $FP_NFMT and $FP_SCL
///     wN              weight register N, of 32 bits
///     cccsload        $CCCSLOAD; `version` counts the loads of weights
///     ipu21           1 for a tile of that generation
///     prng            the four state words
///     repeat          $REPEAT_COUNT, $REPEAT_FIRST and $REPEAT_END
///     r0, r1          what every draw returns, two words each
///     pc              where the code is put, if not at the start of memory
///
/// General registers start with junk and all else with zero.
struct Case {
  std::string code;
  std::string given;
  std::string changes;
  std::string events;  // Draws, calls to the tile and changes of flow: "draw; jump 0x4c010".
  Fault fault;
};

using Cases = std::vector<Case>;

Cases integerCases();
Cases permuteCases();
Cases loadAndStoreCases();
Cases dataFaultCases();
Cases controlCases();
Cases csrCases();
Cases bundleCases();
Cases trapCases();
Cases arithmeticCases();
Cases comparisonCases();
Cases functionCases();
Cases acrossLaneCases();
Cases conversionCases();
Cases randomCases();
Cases stochasticRoundingCases();
Cases accumulatorCases();
Cases weightAndSparseLoadCases();
Cases matrixCases();
Cases ipu21Cases();

}  // namespace tilesim::test
