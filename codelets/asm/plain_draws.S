// Stores each draw as it comes: raw words, or with BERNOULLI ones that are cleared at random.
// A worker draws once for each whole grain, and once more.

.include "grains.inc"

.alias out, $m3

.alias grain,     $a0:1
.alias grainLow,  $a0
.alias grainHigh, $a1
.alias ones,      $a2:3
.alias one,       $a2
.alias threshold, $a4

.macro DRAW
  .if BERNOULLI
    VECTOR rmask, $grain, $ones, $threshold
  .else
    urand64 $grain
  .endif
.endm

// Under stochastic rounding the addition draws, as one in Graphcore's kernel does.
.macro SPREAD_ONE
  .if ELEMENT_BYTES == 2
    f16v4add $ones, $one:BL, $azeros
  .else
    sort4x32lo $ones, $ones, $ones
  .endif
.endm

.worker
.align 8
entry:
.if BERNOULLI
  ld32   $one, $mvertex_base, FIELD_one / 4
  { ld32 $threshold, $mvertex_base, FIELD_threshold / 4; SPREAD_ONE }
.endif
  FIND_SHARE DRAW
  ld32   $out, $mvertex_base, FIELD_out / 4

  FOR_EACH_GRAIN
  { st64step $grain, $out, $offset+=, CTXT_WORKERS; DRAW }
  NEXT_GRAIN

  EXIT_UNLESS_LEFTOVER
  STORE_LEFTOVER $grainLow, $grainHigh, $out
  exitz  $mzero
