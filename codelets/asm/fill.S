// Fills a span of elements, or with LIST each span of a list, on one worker.
// Elements have 1 << LOG_BYTES bytes. With QUARTER, the value is a float that must be encoded;
// otherwise the state holds 8 bytes' worth of it. A span has at most 65,535 whole 8-byte grains.

.include "bytes.inc"
.allow_optimizations  // Lets an `rpt` align its body at no cost.

.alias pointer, $m0
.alias count,   $m1
.alias span,    $m2
.alias spans,   $m3
.alias word,    $m4  // Half of the pattern.
.alias t0,      $m5
.alias t1,      $m6
.alias t2,      $m7
.alias t3,      $m8
.alias pattern, $a0:1

.equ ELEMENT_BYTES, 1 << LOG_BYTES

.if QUARTER
.include "quarter.inc"
.alias lowest,   $m9
.alias dropBase, $m10
.alias limit,    $m11
.endif

.macro LOAD_PATTERN
.if QUARTER
  PREPARE_TO_ENCODE FIELD_metadata
  ld32       $word, $mvertex_base, FIELD_value / 4
  ENCODE_QUARTER $word
  shuf8x8lo  $word, $word, $word
  sort4x16lo $word, $word, $word
  st32       $word, $mworker_base, 0
  st32       $word, $mworker_base, 1
  ld64       $pattern, $mworker_base, 0
.else
  ld64       $pattern, $mvertex_base, FIELD_value / 8
  .if ELEMENT_BYTES < 4
  atom       $word, $a0
  .endif
.endif
.endm

// Goes up to the next multiple of 8, or as far as $count bytes reach.
.macro FILL_HEAD
.if ELEMENT_BYTES < 4
  and      $t0, $pointer, 3
  brz      $t0, 1f
  sub      $t1, 4, $t0
  min      $t1, $t1, $count
  FIRST_BYTES $t2, $t1, $t3
  shl      $t0, $t0, 3
  shl      $t2, $t2, $t0
  andc     $t0, $pointer, 3
  MERGE_WORD $word, $t0, $t2, $t3
  add      $pointer, $pointer, $t1
  sub      $count, $count, $t1
1:
  min      $t0, $count, 4                // Bit 2 is set if a whole word is left.
  and      $t0, $t0, $pointer            // Unless $count is zero, its lower bits are clear.
.else
  min      $t0, $count, 4
.endif
  brz      $t0, 2f
  st32step $a0, $mzero, $pointer+=, 1
  add      $count, $count, -4
2:
.endm

.macro FILL_TAIL
  and      $t0, $count, 4
  brz      $t0, 1f
  st32step $a0, $mzero, $pointer+=, 1
1:
.if ELEMENT_BYTES < 4
  and      $count, $count, 3
  brz      $count, 2f
  STORE_BYTES $word, $pointer, $count, $t0, $t1
2:
.endif
.endm

.macro FILL_SPAN
.if ELEMENT_BYTES == 8
  .alias grains, $count
.else
  .alias grains, $t0
  shl        $count, $count, LOG_BYTES
  and        $t0, $pointer, 7
  brz        $t0, .Laligned
  FILL_HEAD
.Laligned:
  shr        $grains, $count, 3
.endif
  { rpt      $grains, 0;                      fnop }
  { st64step $pattern, $mzero, $pointer+=, 1; fnop }
.if ELEMENT_BYTES < 8
  FILL_TAIL
.endif
.endm

.worker
.align 8
fill:
  LOAD_PATTERN
.if LIST
  ld32     $span, $mvertex_base, FIELD_out / 4
  ld32     $spans, $mvertex_base, FIELD_out / 4 + 1
  bri      .LanyMore
.LnextSpan:
  ld32step $pointer, $mzero, $span+=, 1
  ld32step $count, $mzero, $span+=, 1
  FILL_SPAN
.LanyMore:
  brnzdec  $spans, .LnextSpan
.else
  ld32     $pointer, $mvertex_base, FIELD_out / 4
  ld32     $count, $mvertex_base, FIELD_out / 4 + 1
  FILL_SPAN
.endif
  exitz    $mzero
