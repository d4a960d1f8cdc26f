// Transposes slabs of an operand of a matrix product, from [32 bytes of depth][lines] to
// [lines][32 bytes of depth]. The lines of one depth take `words` whole words. Each worker takes
// every CTXT_WORKERS-th of those, and goes down the depth a square of one word's width at a time.

.allow_optimizations

.equ SIDE, 4 / ELEMENT_BYTES
.equ LINE_WORDS, 8

.alias word,      $m0
.alias words,     $m1
.alias slabsLeft, $m2
.alias slab,      $m3  // Its offset in bytes.
.alias source,    $m4
.alias result,    $m5
.alias a,         $m6
.alias b,         $m7
.alias c,         $m8
.alias d,         $m9
.alias e,         $m10

.macro LOAD value
  { ld32step \value, $mzero, $source+=, $words; fnop }
.endm

// The last of a square goes back to the first line.
.macro STORE value, step=LINE_WORDS
  { st32step \value, $mzero, $result+=, \step; fnop }
.endm

.macro STORE_PAIRS low, high, temp, step
  { sort4x16lo \temp, \low, \high; fnop }
  STORE        \temp
  { sort4x16hi \temp, \low, \high; fnop }
  STORE        \temp, \step
.endm

.worker
.align 8
transpose:
  get        $word, $WSR
  ld32       $words, $mvertex_base, FIELD_words / 4
  ld32       $slabsLeft, $mvertex_base, FIELD_slabs / 4
  add        $slabsLeft, $slabsLeft, -1
  zero       $slab
  bri        4f

1:ld32       $source, $mvertex_base, FIELD_source / 4
  ld32       $result, $mvertex_base, FIELD_result / 4
  shl        $a, $word, 2
  add        $a, $a, $slab
  add        $source, $source, $a
  mul        $a, $word, SIDE * LINE_WORDS * 4
  add        $a, $a, $slab
  add        $result, $result, $a
  { rpt      LINE_WORDS, (3f - 2f) / 8 - 1; fnop }
2:LOAD       $a
  .if SIDE == 1
    STORE    $a, 1
  .elseif SIDE == 2
    LOAD     $b
    STORE_PAIRS $a, $b, $c, 1 - LINE_WORDS
  .else
    LOAD     $b
    { shuf8x8lo $c, $a, $b; fnop }
    { shuf8x8hi $d, $a, $b; fnop }
    LOAD     $a
    LOAD     $b
    { shuf8x8lo $e, $a, $b; fnop }
    { shuf8x8hi $b, $a, $b; fnop }
    STORE_PAIRS $c, $e, $a, LINE_WORDS
    STORE_PAIRS $d, $b, $a, 1 - 3 * LINE_WORDS
  .endif
3:add        $word, $word, CTXT_WORKERS
4:cmpult     $a, $word, $words
  brnz       $a, 1b

  // The workers' rotation runs on into the next slab.
  sub        $word, $word, $words
  mul        $a, $words, SIDE * LINE_WORDS * 4
  add        $slab, $slab, $a
  brnzdec    $slabsLeft, 4b
  exitz      $mzero
