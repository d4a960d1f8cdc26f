// Sums the rows of blocks. `terms` is blocks of `rows` rows of `width` elements, and each column of
// a block gives one of the `sums`. Sum k goes to worker k mod CTXT_WORKERS, which starts at the
// byte `starts[worker]`, in the column `columns[worker]`. Halves are summed as floats.
//
// For reals the order matters, so `groups` gives the tree of additions, as a program for a stack.
// Each entry is three words: a row, MAX_DEPTH less a depth, and a count. It sums 2^depth rows from
// that one in a full tree, adds that many values from the stack, and pushes the result. A negative
// row ends the program. After its nth term, a full tree moves on by `steps[t]` elements, where t
// is the number of trailing ones in n.
//
// With MAXIMUM it finds each column's largest term instead, for which the order does not matter.

.allow_optimizations

.alias count, $m0
.alias base,  $m1  // Points at the first term of the current sum.
.alias at,    $m2  // The next term's distance from there.
.alias spare, $m3
.alias pitch, $m4  // The bytes of a row.
.alias group, $m5
.alias stack, $m6
.alias step0, $m7
.alias step1, $m8
.alias step2, $m9
.alias step3, $m10
.alias step4, $m11
.alias x,     $a6
.alias y,     $a7

.equ MAX_DEPTH, 5

// The worker's scratch, in words. The stack grows up from after these.
.equ OUTPUT, 0
.equ COLUMN, 1

// Sets `ones` to the number of ones in n, and `trailing` to the number below its lowest zero.
.macro COUNT_ONES n
  .set ones, 0
  .set trailing, 0
  .irp bit, 0, 1, 2, 3, 4
    .set ones, ones + ((\n) >> \bit & 1)
    .if (~(\n) & ((2 << \bit) - 1)) == 0
      .set trailing, trailing + 1
    .endif
  .endr
.endm

// Loads the tree's next term, if there is one, beside an aux instruction.
.macro LOAD_TERM register, aux:vararg
  COUNT_ONES loaded
  .if loaded == terms
    { nop; \aux }
  .else
    .irp t, 0, 1, 2, 3, 4
      .if trailing % MAX_DEPTH == \t && ELEMENT_BYTES == 2
        { ldb16step \register, $base, $at+=, $step\t; \aux }
      .elseif trailing % MAX_DEPTH == \t
        { ld32step  \register, $base, $at+=, $step\t; \aux }
      .endif
    .endr
    .set loaded, loaded + 1
  .endif
.endm

.macro WIDEN register
  .if ELEMENT_BYTES == 2
    { nop; f16tof32 \register, \register }
  .endif
.endm

// The sums of unfinished subtrees are in $a0 and up. This adds the pair in $x and $y to them, and
// meanwhile loads the next pair.
.macro ADD_PAIR
  COUNT_ONES (loaded/2-1)
  .set top, ones
  .set merges, trailing
  WIDEN $x
  WIDEN $y
  .irp n, 0, 1, 2, 3, 4
    .if top == \n
      LOAD_TERM $x, f32add $a\n, $x, $y
    .endif
  .endr
  .if merges == 0 && loaded < terms
    LOAD_TERM $y, fnop
  .endif
  MERGE 3, 4
  MERGE 2, 3
  MERGE 1, 2
  MERGE 0, 1
.endm

.macro MERGE low, high
  .if merges > 0 && \high == top
    LOAD_TERM $y, f32add $a\low, $a\low, $a\high
  .elseif \high < top && \high > top - merges
    { nop; f32add $a\low, $a\low, $a\high }
  .endif
.endm

// Runs only if $spare is zero, and otherwise counts that down. It leaves the sum in $a0.
.macro FULL_TREE depth
  brnzdec $spare, 1f
  .set terms, 1 << \depth
  .set loaded, 0
  LOAD_TERM $x, fnop
  LOAD_TERM $y, fnop
  .rept terms / 2
    ADD_PAIR
  .endr
  bri     .Lmerge
1:
.endm

.worker
.align 8
entry:
  get      $spare, $WSR
  ld32     $count, $mvertex_base, $spare
  brnzdec  $count, 1f
  exitz    $mzero
1:
  shl      $spare, $spare, 2
  ld32     $base, $mvertex_base, FIELD_terms / 4
  ld32     $at, $mvertex_base, $spare, FIELD_starts / 4
  add      $base, $base, $at
  ld32     $at, $mvertex_base, $spare, FIELD_columns / 4
  st32     $at, $mworker_base, COLUMN
  st32     $spare, $mworker_base, OUTPUT
  ld32     $pitch, $mvertex_base, FIELD_pitch / 4
.if MAXIMUM && REAL
  // A clamp between the term and infinity is a maximum that keeps a NaN. It runs a term late.
  .alias total, $a0
  ld32     $step1, $mvertex_base, FIELD_width / 4
  ld32     $step2, $mvertex_base, FIELD_rows / 4
  or       $y, $azero, 0x7F800000

.LnextSum:
  { setzi    $at, 0;                        or  $x, $azero, 0xFF800000 }
  mov      $total, $x
  { rpt      $step2, 2 / ELEMENT_BYTES;     fnop }
  .if ELEMENT_BYTES == 2
  { ldb16step $x, $base, $at+=, $step1;     f32clamp $total, $total, $a6:7 }
  WIDEN    $x
  .else
  { ld32step $x, $base, $at+=, $step1;      f32clamp $total, $total, $a6:7 }
  .endif
  f32clamp $total, $total, $a6:7
.elseif REAL
  .irp t, 0, 1, 2, 3, 4
  ld32     $step\t, $mvertex_base, FIELD_steps / 4 + \t
  .endr

.LnextSum:
  ld32     $group, $mvertex_base, FIELD_groups / 4
  add      $stack, $mworker_base, 4 * COLUMN
  ld32step $at, $mzero, $group+=, 1
.LnextGroup:
  mul      $at, $at, $pitch
  ld32step $spare, $mzero, $group+=, 1
  .irp depth, 5, 4, 3, 2, 1
  FULL_TREE \depth
  .endr
  .set terms, 1
  .set loaded, 0
  LOAD_TERM $a0, fnop
  WIDEN    $a0
.Lmerge:
  ld32step $spare, $mzero, $group+=, 1
  { rpt      $spare, 1;                 fnop }
  { ld32step $a1, $mzero, $stack+=, -1; fnop }
  { nop;                                f32add $a0, $a1, $a0 }
  add      $stack, $stack, 4
  st32     $a0, $stack, 0
  ld32step $at, $mzero, $group+=, 1
  brpos    $at, .LnextGroup
  .alias total, $a0
.else
  .alias total, $step0
  ld32     $step1, $mvertex_base, FIELD_width / 4
  ld32     $step2, $mvertex_base, FIELD_rows / 4

.LnextSum:
  .if MAXIMUM
  or       $total, $mzero, 0x80000000
  .else
  zero     $total
  .endif
  zero     $at
  { rpt      $step2, 1;                    fnop }
  { ld32step $spare, $base, $at+=, $step1; fnop }
  .if MAXIMUM
  { max      $total, $total, $spare;       fnop }
  .else
  { add      $total, $total, $spare;       fnop }
  .endif
.endif

  ld32     $spare, $mvertex_base, FIELD_sums / 4
  ld32     $at, $mworker_base, OUTPUT
  add      $spare, $spare, $at
  st32     $total, $spare, 0
  brnzdec  $count, 1f
  exitz    $mzero
1:
  add      $at, $at, 4 * CTXT_WORKERS
  st32     $at, $mworker_base, OUTPUT

  // The next sum is `hop` bytes on, and further if its column is in yet another block.
  ld32     $spare, $mvertex_base, FIELD_hop / 4
  add      $base, $base, $spare
  ld32     $at, $mworker_base, COLUMN
  ld32     $spare, $mvertex_base, FIELD_columnsInHop / 4
  add      $at, $at, $spare
  st32     $at, $mworker_base, COLUMN
  ld32     $spare, $mvertex_base, FIELD_width / 4
  sub      $at, $at, $spare
  brneg    $at, .LnextSum
  st32     $at, $mworker_base, COLUMN
  ld32     $spare, $mvertex_base, FIELD_rows / 4
  add      $spare, $spare, -1
  mul      $spare, $spare, $pitch
  add      $base, $base, $spare
  bri      .LnextSum
