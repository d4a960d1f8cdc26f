// Uniform integers: min + (word * range >> 32). The tile's multiplier keeps only 32 bits, so the
// exact product is put together from 16-bit halves. With SHORT_RANGE the range is at most 65,536
// and needs no splitting.
//
// WORDS_PER_DRAW follows Graphcore's streams. With 2, a grain is two elements, the draw's high word
// makes the first, and a worker draws twice more than it has whole grains. With 1, a grain is one
// element, and a worker draws once more.

.include "grains.inc"

.equ GRAIN_BYTES, 4 * WORDS_PER_DRAW

.alias out,       $m3
.alias min,       $m4
.alias range,     $m5
.alias rangeLow,  $m5
.alias rangeHigh, $m6
.alias low,       $m7
.alias high,      $m8
.alias middle,    $m9
.alias term,      $m10

.alias draw,     $a0:1
.alias drawLow,  $a0
.alias drawHigh, $a1
.alias wordLow,  $a2
.alias wordHigh, $a3

// Stores the element that $wordLow and $wordHigh make, and moves on `step` elements. The aux pipe,
// meanwhile, runs `refill` and then splits `next` into those two registers.
.macro ELEMENT step, next, refill=fnop
  { atom   $low, $wordLow;             \refill }
  { atom   $high, $wordHigh;           sort4x16lo $wordLow, \next, $azero }
  { mul    $term, $low, $rangeLow;     sort4x16hi $wordHigh, \next, $azero }
  { shr    $term, $term, 16;           fnop }
  { mul    $middle, $high, $rangeLow;  fnop }
  { add    $middle, $middle, $term;    fnop }  // Cannot carry.
  .if SHORT_RANGE
  { shr    $middle, $middle, 16;       fnop }
  .else
  { mul    $term, $low, $rangeHigh;    fnop }
  { add    $middle, $middle, $term;    fnop }
  { cmpult $term, $middle, $term;      fnop }  // Can.
  { roll16 $middle, $middle, $term;    fnop }  // The 33-bit sum, shifted down by 16.
  { mul    $term, $high, $rangeHigh;   fnop }
  { add    $middle, $middle, $term;    fnop }
  .endif
  { add    $middle, $middle, $min;     fnop }
  { st32step $middle, $out, $offset+=, \step; fnop }
.endm

.macro START first, refill
  FIND_SHARE "\refill", "sort4x16lo $wordLow, \first, $azero", "sort4x16hi $wordHigh, \first, $azero"
  ld32    $out, $mvertex_base, FIELD_out / 4
  ld32    $min, $mvertex_base, FIELD_min / 4
  .if SHORT_RANGE
    ld32  $range, $mvertex_base, FIELD_range / 4
  .else
    ldz16 $rangeLow, $mvertex_base, FIELD_range / 2
    ldz16 $rangeHigh, $mvertex_base, FIELD_range / 2 + 1
  .endif
.endm

.worker
.align 8
entry:
.if WORDS_PER_DRAW == 2
  START $drawHigh, "urand64 $draw"
  FOR_EACH_GRAIN
  ELEMENT 1, $drawLow
  ELEMENT 2 * CTXT_WORKERS - 1, $drawHigh, "urand64 $draw"
  NEXT_GRAIN
  EXIT_UNLESS_LEFTOVER "urand64 $azeros"
  ELEMENT 0, $azero
.else
  START $drawLow, "urand32 $drawLow"
  FOR_EACH_GRAIN
  ELEMENT CTXT_WORKERS, $drawLow, "urand32 $drawLow"
  NEXT_GRAIN
.endif
  exitz $mzero
