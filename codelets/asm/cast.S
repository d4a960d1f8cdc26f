// Any plain cast but those between float and half, which have faster kernels of their own.
//
// SOURCE_ and RESULT_ BYTES, SIGNED and REAL describe the types, so a real of one byte is a quarter;
// RESULT_BOOL is set for bool. A grain has four elements, so that workers never share a word. It is
// converted either as four floats, or lane by lane as integers.

.include "grains.inc"
.include "bytes.inc"
.include "quarter.inc"

.alias t0,       $m0
.alias count,    $m1
.alias t1,       $m2
.alias value,    $m3
.alias packed,   $m4
.alias source,   $m5
.alias result,   $m6
.alias t2,       $m7
.alias t3,       $m8
.alias lowest,   $m9
.alias dropBase, $m10
.alias limit,    $m11
.alias floats,   $a0:3
.alias bounds,   $a4:5
.alias temps,    $a6:7

.equ LANES,          4
.equ GRAIN_BYTES,    LANES                 // So $offset counts elements.
.equ FROM_QUARTER,   SOURCE_REAL && SOURCE_BYTES == 1
.equ TO_QUARTER,     RESULT_REAL && RESULT_BYTES == 1
.equ THROUGH_FLOATS, (SOURCE_REAL || RESULT_REAL) && !RESULT_BOOL
.equ FP_CTL_ESR,     1 << 19
.equ FLOAT_SIGN,     0x80000000

// The worker's scratch, in words. Data can get from $m to $a registers only through memory.
.equ LANE_WORDS,    0
.equ LANE_SIGNS,    4
.equ STAGED_SOURCE, 8
.equ STAGED_RESULT, 12
.equ SHARE,         20
.equ LEFTOVER_AT,   21
.equ DECODER,       22

.include "cast_lanes.inc"

.macro FIRST_GRAIN pointer, field, bytes
  ld32   \pointer, $mvertex_base, \field / 4
  mul    $value, $offset, \bytes
  add    \pointer, \pointer, $value
.endm

.macro PREPARE
.if FROM_QUARTER
  PREPARE_TO_DECODE
  .if RESULT_REAL && RESULT_BYTES == 2     // A quarter cast never rounds stochastically.
  uget   $a0, $FP_CTL
  setzi  $a1, FP_CTL_ESR
  andc   $a0, $a0, $a1
  uput   $FP_CTL, $a0
  .endif
.endif
.if TO_QUARTER
  PREPARE_TO_ENCODE FIELD_resultMetadata
.elseif THROUGH_FLOATS && !RESULT_REAL
  PREPARE_TO_TRUNCATE
.endif
.endm

// Leaves both pointers at the worker's next grain.
.macro CAST_GRAIN
.if THROUGH_FLOATS
  LOAD_FLOATS
  STORE_FLOATS
.else
  .irp lane, 0, 1, 2, 3
  LOAD_LANE \lane, SOURCE_SIGNED
    .if RESULT_BOOL
  TO_BOOL
    .endif
  STORE_LANE \lane, $result, RESULT_BYTES
  .endr
.endif
.endm

// Makes a whole grain in scratch of the $count elements left over. The last fills the spare lanes,
// so that they can raise no exception of their own.
.macro STAGE_SOURCE
  add    $t1, $count, -1
  add    $t2, $mworker_base, 4 * STAGED_SOURCE
  .irp lane, 0, 1, 2, 3
  min    $t0, $t1, \lane
  LOAD_ELEMENT , 0, $value, $source, $t0
  STORE_LANE \lane, $t2, SOURCE_BYTES
  .endr
  add    $source, $mworker_base, 4 * STAGED_SOURCE
.endm

.macro UNSTAGE_RESULT
  add    $source, $mworker_base, 4 * STAGED_RESULT
  mul    $count, $count, RESULT_BYTES
  shr    $t0, $count, 2
  { rpt      $t0, 1;                        fnop }
  { ld32step $value, $mzero, $source+=, 1;  fnop }
  { st32step $value, $mzero, $result+=, 1;  fnop }
.if RESULT_BYTES < 4
  and    $count, $count, 3
  brz    $count, .Ldone
  ld32   $value, $source, 0
  STORE_BYTES $value, $result, $count, $t0, $t1
.endif
.endm

.worker
.align 8
cast:
  FIND_SHARE
  FIRST_GRAIN $source, FIELD_source, SOURCE_BYTES
  FIRST_GRAIN $result, FIELD_result, RESULT_BYTES
  st32    $share, $mworker_base, SHARE
  shl     $count, $share, 32 - SHARE_LEFTOVER_SHIFT
  shr     $count, $count, 32 - SHARE_LEFTOVER_SHIFT
  PREPARE
  bri     .LanyMore
.LnextGrain:
  CAST_GRAIN
.LanyMore:
  brnzdec $count, .LnextGrain

  ld32    $share, $mworker_base, SHARE
  EXIT_UNLESS_LEFTOVER
  mov     $count, $leftover
  STAGE_SOURCE
  st32    $result, $mworker_base, LEFTOVER_AT
  add     $result, $mworker_base, 4 * STAGED_RESULT
  CAST_GRAIN
  ld32    $result, $mworker_base, LEFTOVER_AT
  UNSTAGE_RESULT
.Ldone:
  exitz   $mzero
