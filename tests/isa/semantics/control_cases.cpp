#include "isa/semantics/cases.hpp"

namespace tilesim::test {

using enum FaultCause;

Cases controlCases() {
  const std::string body = "; {nop; fnop}; {nop; fnop}";
  return {
      {"bri 1f; setzi $m0, 1; 1: nop", "", "", "jump 0x4c008"},
      {"br $m1", "m1=0x7FFFC", "", "jump 0x7fffc"},
      {"brz $m1, 0x4C100", "m1=0", "", "jump 0x4c100"},
      {"brz $m1, 0x4C100", "m1=0x80000000", ""},
      {"brnz $m1, 0x4C100", "m1=0x80000000", "", "jump 0x4c100"},
      {"brnz $m1, 0x4C100", "m1=0", ""},
      {"brneg $m1, 0x4C100", "m1=-1", "", "jump 0x4c100"},
      {"brneg $m1, 0x4C100", "m1=0", ""},
      {"brpos $m1, 0x4C100", "m1=0", "", "jump 0x4c100"},
      {"brpos $m1, 0x4C100", "m1=-1", ""},
      {"brnzdec $m1, 0x4C100", "m1=1", "m1=0", "jump 0x4c100"},
      {"brnzdec $m1, 0x4C100", "m1=0", ""},
      {"call $lr, 0x4C100", "", "m10=0x4C004", "jump 0x4c100"},
      {"{call $m0, 0x4C100; setzi $a0, 1}", "", "m0=0x4C008 a0=1", "jump 0x4c100"},

      {"br $m1", "m1=0x4C002", "", "", {BadTarget, 0x4C002}},
      {"br $m1", "m1=0x4BFFC", "", "", {BadTarget, 0x4BFFC}},
      {"br $m1", "m1=0x24C000", "", "", {BadTarget, 0x24C000}},
      {"brnz $mzero, 0x80000", "", "", "", {BadTarget, 0x80000}},
      {"brnzdec $m1, 0x80000", "m1=3", "", "", {BadTarget, 0x80000}},
      {"call $lr, 0x80000", "", "", "", {BadTarget, 0x80000}},

      {".align 8; {rpt 4095, 1; fnop}" + body, "", "repeat=4095,0x4C008,0x4C018",
       "repeat up to 0x4c018"},
      {".align 8; nop; rpt $m1, 0" + body, "m1=0x3FFFF", "repeat=0xFFFF,0x4C008,0x4C010",
       "repeat up to 0x4c010"},
      {".align 8; nop; rpt $m1, 1" + body, "m1=0x10000 repeat=0,8,16", "", "jump 0x4c018"},
      {".align 8; nop; rpt 0, 1" + body, "pc=0x4C004", "", "", {BadRepeatBody, 0x4C00C}},
      {".align 8; nop; rpt 1, 1" + body, "pc=0x7FFE8", "", "", {BadRepeatBody, 0x7FFF0}},

      {"exitz $m1", "m1=0", "", "status true; exit"},
      {"exitz $m1", "m1=1", "", "status false; exit"},
      {"exitnz $m1", "m1=1", "", "status true; exit"},
      {"exitnz $m1", "m1=0", "", "status false; exit"},
      {"exitneg $m1", "m1=-1", "", "status true; exit"},
      {"exitneg $m1", "m1=0", "", "status false; exit"},
      {"exitpos $m1", "m1=0", "", "status true; exit"},
      {"exitpos $m1", "m1=-1", "", "status false; exit"},
      {"trap 3", "", "", "", {Trap, 3}},

      {".supervisor; run $m1, $m2, 3", "m1=0x4C100,0x4000", "", "vertex 0x5000c; run 0x4c100"},
      {".supervisor; runall $m1, $m2, 3", "m1=0x4C100,0x50000", "",
       "vertices 0x50000 every 12; run all 0x4c100"},
      {".supervisor; run $m1, $m2, 0", "m1=0x80000,0x4000", "", "", {BadLaunch, 0x80000}},
      {".supervisor; run $m1, $m2, 0", "m1=0x4C100,0x4002", "", "", {BadLaunch, 0x4002}},
      {".supervisor; runall $m1, $m2, 0", "m1=0x4C102,0x50000", "", "", {BadLaunch, 0x4C102}},
      {".supervisor; sync 2", "", "", "sync tile"},
      {".supervisor; sync 3", "", "", "sync chip"},
      {".supervisor; sync 4", "", "", "", {UnknownSyncZone, 4}},
  };
}

Cases csrCases() {
  return {
      // The lower CSRs are the tile's, and the harness has one.
      {"get $m0, $DBG_DATA", "", "m0=0xC5C5"},
      {"put $DBG_DATA, $m1", "m1=9", "", "put 9"},
      {"get $m0, 0xEE", "", "", "", {UnknownCsr, 0xEE}},
      {"put 0xEE, $m1", "", "", "", {UnknownCsr, 0xEE}},

      {"uget $a0, $FP_STS; uput $FP_STS, $azero", "sts=INV|OFLO", "a0=5"},
      {"uput $FP_CLR, $a1; uget $a0, $FP_CLR", "sts=7 a1=INV|OFLO acc0=1", "sts=DIV0 a0=0"},
      {"uput $FP_CLR, $a1", "sts=7 a1=8 acc0=1 acc15=2 acc31=3", "acc0=0 acc15=0 acc31=0"},
      {"uput $FP_CTL, $a1; uget $a0, $FP_CTL", "a1=-1", "ctl=0x180007 a0=0x180007"},
      {"uput $FP_CTL, $a1; f32tof16 $a0, $a2", "a1=NANOO a2=f:1e6",
       "ctl=NANOO a0=h:nan,nan sts=INV|OFLO"},
      {"uput $TAS, $a1; uget $a0, $TAS", "a1=f:snan", "tas=f:snan a0=f:snan"},
      {"uget $a0, $PRNG_0_0; uget $a1, $PRNG_0_1; uget $a2, $PRNG_1_0; uget $a3, $PRNG_1_1",
       "prng=1,2,3,4", "a0=1,2,3,4"},
      {"uput $PRNG_0_0, $a0; uput $PRNG_1_1, $a1", "prng=1,2,3,4 a0=8,9", "prng=8,2,3,9"},
      {"uput $PRNG_0_1, $a0; uput $PRNG_1_0, $a1", "prng=1,2,3,4 a0=8,9", "prng=1,8,9,4"},
      {"uput $PRNG_SEED, $a1; uget $a0, $PRNG_SEED", "a1=0x12345678",
       "a0=0 prng=0x12345678,0xEDCBA987,0x8ACF1DB9,0x7530E246"},
      {"uget $a0, 0x40", "", "", "", {UnknownCsr, 0x140}},
      {"uput 0x40, $a0", "", "", "", {UnknownCsr, 0x140}},
  };
}

Cases bundleCases() {
  const std::string at = "m1=0x80000 @0x80000=f:5,6 a0=f:1,2";
  return {
      {"{st64 $a0:1, $m1, 0; f32v2add $a0:1, $a0:1, $a0:1}", at, "@0x80000=f:1,2 a0=f:2,4"},
      {"{atom $m0, $a0; f32add $a0, $a0, $a1}", at, "m0=f:1 a0=f:3"},
      {"{ld64 $a0:1, $m1, 0; f32add $a2, $a0, $a1}", at, "a0=f:5,6,3"},
      {"{ld32 $a0, $m1, 0; uput $TAS, $a0}", at, "a0=f:5 tas=f:1"},
      {"{ld64step $azeros, $mzero, $m1+=, 1; fnop}", at, "m1=0x80008"},
      {"{brz $m1, 0x4C100; f32add $a0, $a0, $a1}", at, "a0=f:3"},
      {"{brnz $m1, 0x4C100; f32add $a0, $a0, $a1}", at, "a0=f:3", "jump 0x4c100"},

      // A fault in either half cancels the register results of both, but not a store.
      {"{ld32 $m0, $mzero, 0; setzi $a0, 1}", "", "", "", {UnmappedAddress, 0}},
      {"{br $mzero; setzi $a0, 1}", "", "", "", {BadTarget, 0}},
      {"{add $m0, $m1, 1; uget $a0, 0x40}", "", "", "", {UnknownCsr, 0x140}},
      {"{st64step $a0:1, $mzero, $m1+=, 1; f32oox $a2, $azero}",
       at + " ctl=DIV0",
       "@0x80000=f:1,2 sts=DIV0",
       "",
       {FloatingPoint, 2}},
      {"{bri 0x4C100; f32oox $a2, $azero}", "ctl=DIV0", "sts=DIV0", "", {FloatingPoint, 2}},
  };
}

Cases trapCases() {
  return {
      // Flags are sticky, and the OR over the lanes.
      {"f32add $a0, $a1, $a1", "a1=f:1 sts=DIV0", "a0=f:2"},
      {"f32v2mul $a0:1, $a2:3, $a4:5", "a2=f:inf,1e30,0,1e30 sts=DIV0", "a0=f:nan,inf sts=7"},
      {"f16v4cmpeq $a0:1, $a2:3, $a2:3", "a2=h:1,1,1,qnan", "a0=h:ones,ones,ones,0 sts=INV"},

      // Only a flag that the instruction itself raises traps, and only if enabled.
      {"f32add $a0, $a1, $a1", "a1=f:1 sts=7 ctl=7", "a0=f:2"},
      {"f32sqrt $a0, $a1", "a1=f:-1 ctl=DIV0|OFLO", "a0=f:nan sts=INV"},
      {"f32sqrt $a0, $a1", "a1=f:-1 ctl=INV sts=INV", "", "", {FloatingPoint, 1}},
      {"f32mul $a0, $a1, $a1", "a1=f:1e30 ctl=OFLO", "sts=OFLO", "", {FloatingPoint, 4}},
      {"f32tof16 $a0, $a1", "a1=f:1e30 ctl=INV|NANOO", "sts=INV|OFLO", "", {FloatingPoint, 1}},
      {"f32v2mac $a0:1, $a2:3", "a0=f:1,0,1,inf ctl=INV", "sts=INV", "", {FloatingPoint, 1}},

      // The overflow of a division is the one fault that comes after the results are written.
      {"f32div $a0, $a1, $azero", "a1=f:1 ctl=DIV0", "sts=DIV0", "", {FloatingPoint, 2}},
      {"{setzi $m0, 1; f32div $a0, $a1, $a2}",
       "a1=f:1e30,1e-30 ctl=OFLO",
       "m0=1 a0=f:inf sts=OFLO",
       "",
       {FloatingPoint, 4}},
      {"f32exp $a0, $a1", "a1=f:89 ctl=OFLO", "sts=OFLO", "", {FloatingPoint, 4}},
  };
}

}  // namespace tilesim::test
