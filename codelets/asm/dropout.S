// Dropout: clears lanes at random, and only then scales, so that a dropped NaN is zero. A worker
// draws a mask for each whole grain, and one more. With KEEP_ALL it draws none.

.include "grains.inc"

.alias in,  $m3
.alias out, $m4

.alias loaded,    $a0:1
.alias grain,     $a2:3
.alias grainLow,  $a2
.alias grainHigh, $a3
.alias scale,     $a4
.alias threshold, $a5

.macro MASK_LOADED
  .if KEEP_ALL
    mov $grain, $loaded
  .else
    VECTOR rmask, $grain, $loaded, $threshold
  .endif
.endm

.worker
.align 8
entry:
  FIND_SHARE
  ld32   $in, $mvertex_base, FIELD_in / 4
  ld64   $loaded, $in, $offset, 0
.if !KEEP_ALL
  ld32   $threshold, $mvertex_base, FIELD_threshold / 4
.endif
  ld32   $scale, $mvertex_base, FIELD_scale / 4  // A half is in the low 16 bits.
  { ld32 $out, $mvertex_base, FIELD_out / 4; MASK_LOADED }

  FOR_EACH_GRAIN
  { ld64     $loaded, $in, $offset, CTXT_WORKERS;   VECTOR mul, $grain, $scale:B, $grain }
  { st64step $grain, $out, $offset+=, CTXT_WORKERS; MASK_LOADED }
  NEXT_GRAIN

  EXIT_UNLESS_LEFTOVER
  CLEAR_UNUSED_LANES $grain, $grainHigh
  VECTOR mul, $grain, $scale:B, $grain
  STORE_LEFTOVER $grainLow, $grainHigh, $out
  exitz  $mzero
