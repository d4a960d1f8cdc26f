#include "setup.inc"

.alias passes, $m6
.allow_optimizations  // Lets the `rpt` align its body.

#if CTXT_WORKERS != 6
#error "the division below is by six"
#endif

  // passes = (grains - grain + 5) / 6, which is exact for all that a tile can hold.
  sub   $passes, $grains, $grain
  add   $passes, $passes, 5
  setzi $t, (1 << 18) / 6 + 1
  mul   $passes, $passes, $t
  shr   $passes, $passes, 18

  shl   $t, $grain, 3  // In bytes.
  ld64  $weights, $w, $t, 0
  ld64  $deltas, $delta, $t, 0
  { rpt      $passes, 2;               fnop }
  { ld64     $weights, $w, $t, 6;      f16v4add $sums, $weights, $deltas }
  { ld64     $deltas, $delta, $t, 6;   fnop }
  { st64step $sums, $w, $t+=, 6;       fnop }
  shr   $grain, $t, 3

#include "tail.inc"
  exitz $mzero
