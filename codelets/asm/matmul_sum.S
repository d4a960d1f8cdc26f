// Adds up the parts of a matrix product. `terms` is [parts][pitch], and the parts go into float
// accumulators in that order. A grain is 16 bytes of a part, and there is no leftover. Half sums are
// rounded two at a time.

.include "grains.inc"
.equ GRAIN_BYTES, 16
.equ SUM_GRAIN_BYTES, GRAIN_BYTES / TERM_BYTES * SUM_BYTES
.equ ZERO_ACCUMULATORS, 1 << 3

.alias terms,     $m3
.alias sums,      $m4
.alias moreParts, $m5
.alias stride,    $m6  // From part to part, in units of a load.
.alias back,      $m7  // From beyond the last part to the worker's next grain, in bytes.

.macro ACCUMULATE
  .if TERM_BYTES == 2
    f16v8acc $a0:3
  .else
    f32v4acc $a0:3
  .endif
.endm

.macro LOAD_TERMS aux:vararg
  .if WIDE
    { ld128step $a0:3, $terms, $offset+=, $stride; \aux }
  .else
    { ld64      $a2:3, $terms, $offset, 1;         \aux }
    { ld64step  $a0:1, $terms, $offset+=, $stride; fnop }
  .endif
.endm

// Of the last 8 bytes of a grain.
.macro STORE_SUMS aux:vararg
  { st64step $a6:7, $mzero, $sums+=, (CTXT_WORKERS - 1) * SUM_GRAIN_BYTES / 8 + 1; \aux }
.endm

// The grain's first term has been loaded, and at the end the next grain's has.
.macro ADD_PARTS aux:vararg
  { rpt $moreParts, (4f - 3f) / 8 - 1; fnop }
3:LOAD_TERMS ACCUMULATE
4:{ add $offset, $offset, $back; ACCUMULATE }
  LOAD_TERMS \aux
.endm

.macro SUM name
.align 8
\name:
  FIND_SHARE "setzi $a4, ZERO_ACCUMULATORS", "uput $FP_CLR, $a4"
  brz        $share, 6f
  add        $share, $share, -1
  ld32       $terms, $mvertex_base, FIELD_terms / 4
  ld32       $sums, $mvertex_base, FIELD_sums / 4
  ld32       $stride, $mvertex_base, FIELD_pitch / 4
  ld32       $moreParts, $mvertex_base, FIELD_parts / 4
  mul        $worker, $worker, SUM_GRAIN_BYTES
  add        $sums, $sums, $worker
  mul        $stride, $stride, TERM_BYTES
  mul        $back, $stride, $moreParts
  sub        $back, CTXT_WORKERS * GRAIN_BYTES, $back
  shr        $stride, $stride, 3 + WIDE
  add        $moreParts, $moreParts, -1
  LOAD_TERMS fnop
  // Zeros take the place of the sums that leave. A grain's last store waits for the next one.
  .if TERM_BYTES == 2
    ADD_PARTS  f16v2gina $a4, $azero, 0
    { bri      2f;                        f16v2gina $a5, $azero, 0 }
.align 8
1:  ADD_PARTS  f16v2gina $a4, $azero, 0
    STORE_SUMS f16v2gina $a5, $azero, 0
2:  { st64step $a4:5, $mzero, $sums+=, 1; f16v2gina $a6, $azero, 0 }
    { brnzdec  $share, 1b;                f16v2gina $a7, $azero, 0 }
  .else
    bri        2f
.align 8
1:  STORE_SUMS fnop
    .if SUM_BYTES == 2
2:    ADD_PARTS  f16v2gina $a6, $azero, 0
      { brnzdec  $share, 1b;                f16v2gina $a7, $azero, 0 }
    .else
2:    ADD_PARTS  f32v2gina $a4:5, $azeros, 0
      { st64step $a4:5, $mzero, $sums+=, 1; f32v2gina $a6:7, $azeros, 0 }
      brnzdec    $share, 1b
    .endif
  .endif
  STORE_SUMS fnop
6:exitz      $mzero
.endm

.worker
.set WIDE, 1
SUM interleaved
.set WIDE, 0
SUM anywhere
