// Adds up rows in order, and rounds each sum to a format after every addition. A worker takes two
// rows at a time, one in each lane. A last row that has no partner fills both.
//
// `terms` is `rows` rows of `length` floats or halves, and so are any `randomBits`. Any `factors`
// have that many rows or, if `factorStride` is 0, one for all. The sums start from `before`, or
// from zero if that is empty, and end in `after`. `runs` cuts a row into runs of terms, and the sum
// after each run but the last goes to that row of `partials`.

.include "rounding.inc"

.alias row,        $m1
.alias lane,       $m2  // From the first row to the second, in elements.
.alias u,          $m6  // Rounding may overwrite it.
.alias factors,    $m7
.alias factorLane, $m8
.alias bits,       $m9
.alias run,        $m10
.alias runsLeft,   $m11

.equ TRAPS, 7  // In $FP_CTL.

.if MAGIC && MODE == MODE_RZ
  .error "this HEAD would overwrite the sum"
.endif

// Points at this row of a field whose rows are `stride` elements apart. Overwrites $u.
.macro ROW_OF register, name, stride, bytes
  mul   $u, $row, \stride
  mul   $u, $u, \bytes
  FIELD \register, \name
  add   \register, \register, $u
.endm

// 1 if there is a second row, or else 0.
.macro HAS_PARTNER register
  FIELD \register, rows
  sub   \register, \register, $row
  min   \register, \register, 2
  sub   \register, \register, 1
.endm

.macro LOAD_SECOND register, pointer, distance
  .if TERM_BYTES == 4
    ld32  \register, \pointer, $mzero, \distance
  .else
    ldb16 \register, \pointer, $mzero, \distance
  .endif
.endm

.macro LOAD_FIRST register, pointer
  .if TERM_BYTES == 4
    ld32step  \register, $mzero, \pointer+=, 1
  .else
    ldb16step \register, $mzero, \pointer+=, 1
  .endif
.endm

.macro WIDEN register
  .if TERM_BYTES == 2
    f16tof32 \register, \register
  .else
    fnop
  .endif
.endm

.macro FETCH
  LOAD_SECOND $x1, $in, $lane
.endm

.macro TAKE_BITS pair
  AFTER "ld32 $\pair\()1, $bits, $mzero, $lane", fnop
  AFTER "ld32step $\pair\()0, $mzero, $bits+=, 1", fnop
.endm

// Follows FETCH. It leaves the next sum in $x, with its rounding begun, and `main` ends it.
.macro ADD_TERM main:vararg
  END LOAD_FIRST $x0, $in
  .if DOT
    { LOAD_SECOND $t1, $factors, $factorLane; WIDEN $x0 }
    { LOAD_FIRST  $t0, $factors;              WIDEN $x1 }
    .if TERM_BYTES == 2
      { nop; WIDEN $t0 }
      { nop; WIDEN $t1 }
    .endif
    { nop; f32v2mul $x, $x, $t }
  .elseif TERM_BYTES == 2
    { nop; WIDEN $x0 }
    { nop; WIDEN $x1 }
  .endif
  START f32v2add $x, $x, $y
  .if !UNIT
    HEAD
  .endif
  END \main
.endm

.worker
.align 8
entry:
  .if UNIT
    uget $a0, $FP_CTL  // What is read ahead must not trap.
    andc $a0, $a0, TRAPS
    uput $FP_CTL, $a0
  .else
    uput  $FP_CTL, $azero
    FIELD $parameters, parameters
  .endif
  get   $row, $WSR
  shl   $row, $row, 1

nextRows:
  HAS_PARTNER $passes
  brneg $passes, done
  FIELD $lane, length
  ROW_OF $in, terms, $lane, TERM_BYTES
  .if GIVEN_BITS
    ROW_OF $bits, randomBits, $lane, 4
  .endif
  mul   $lane, $lane, $passes
  .if DOT
    FIELD  $factorLane, factorStride
    ROW_OF $factors, factors, $factorLane, TERM_BYTES
    mul    $factorLane, $factorLane, $passes
  .endif
  FIELD $run, runs
  FIELD $runsLeft, runs, 1
  sub   $runsLeft, $runsLeft, 1
  ROW_OF $out, partials, $runsLeft, 4

  zero  $y
  FIELD $u, before, 1
  brz   $u, 1f
  FIELD $u, before
  add   $passes, $passes, $row
  ld32  $y0, $u, $mzero, $row
  ld32  $y1, $u, $mzero, $passes
1:
  FETCH
  START fnop
  ADD_TERM nop

nextRun:
  ld32step $passes, $mzero, $run+=, 1
  brnzdec  $passes, nextTerm
  bri      endOfRun
.align 8
nextTerm:
  .if UNIT
    START        f32v2tof16 $y0, $x
    AFTER FETCH, f16v2tof32 $y, $y0
  .else
    BODY
  .endif
  ADD_TERM brnzdec $passes, nextTerm

endOfRun:
  HAS_PARTNER $passes
  brz   $runsLeft, endOfRows
  FIELD $u, runs, 1
  sub   $u, $u, 1
  mul   $u, $u, $passes
  st32     $y1, $out, $mzero, $u  // Without a partner, the next store replaces it.
  st32step $y0, $mzero, $out+=, 1
  sub   $runsLeft, $runsLeft, 1
  bri   nextRun

endOfRows:
  FIELD $u, after
  add   $passes, $passes, $row
  st32  $y1, $u, $mzero, $passes
  st32  $y0, $u, $mzero, $row
  add   $row, $row, 2 * CTXT_WORKERS
  bri   nextRows
done:
  exitz $mzero
