// 64-bit integers: $m0:1 shifted by $m2, or divided by $m2:3. The low word is first.

.include "runtime.inc"

// Moves bits from the word `near` to the word `far`. A shift counts only its low five bits, so those
// that cross over get there in two steps.
.macro SHIFT near, far, nearShift, farShift, crossShift
  and    $m3, $m2, 32
  brnz   $m3, 1f
  xnor   $m4, $m2, $mzero
  \crossShift $m3, \near, 1
  \crossShift $m3, $m3, $m4
  \farShift \far, \far, $m2
  or     \far, \far, $m3
  \nearShift \near, \near, $m2
  br     $lr
1:
  \nearShift \far, \near, $m2
  \nearShift \near, \near, 31
  \nearShift \near, \near, 1
  br     $lr
.endm

ROUTINE __ashldi3
  SHIFT  $m0, $m1, shl, shl, shr
ROUTINE __lshrdi3
  SHIFT  $m1, $m0, shr, shr, shl
ROUTINE __ashrdi3
  SHIFT  $m1, $m0, shrs, shr, shl

.equ REMAINDER,   1
.equ SIGNED,      2
.equ FRAME_BYTES, 16

.alias borrow, $m7
.alias step,   $m8
.alias wanted, $m9  // The two flags, and in the top bit the result's sign.

.macro NEGATE_IF_NEGATIVE test, low, high
  brpos  \test, 1f
  cmpne  $m6, \low, $mzero
  sub    \low, 0, \low
  sub    \high, 0, \high
  sub    \high, \high, $m6
1:
.endm

.macro SHIFT_IN high, low
  shl    \high, \high, 1
  shr    $m6, \low, 31
  or     \high, \high, $m6
.endm

.macro DIVISION name, flags
ROUTINE \name
  setzi  $m4, \flags
  bri    .Ldivide
.endm

DIVISION __udivdi3, 0
DIVISION __umoddi3, REMAINDER
DIVISION __divdi3,  SIGNED
DIVISION __moddi3,  SIGNED | REMAINDER

.Ldivide:
  or     $m5, $m2, $m3
  brz    $m5, __divide_by_zero
  // The frame is checked as the compiler would. The supervisor's $mworker_base is zero.
  add    $sp, $sp, -FRAME_BYTES
  setzi  $m5, __supervisor_base
  sub    $m5, $m5, $sp
  cmpult $m5, $m5, __supervisor_stack_max_growth_plus_one
  sub    $m6, $mworker_base, $sp
  cmpult $m6, $m6, __worker_stack_max_growth_plus_one
  movnz  $m5, $mworker_base, $m6
  brz    $m5, _stackoverflow
  .irp n, 7, 8, 9
  st32   $m\n, $sp, \n - 7
  .endr

  and    $m6, $m4, SIGNED
  mov    $wanted, $m4
  brz    $m6, .Lmagnitudes
  and    $m4, $m4, REMAINDER
  xor    $m5, $m1, $m3
  movnz  $m5, $m4, $m1
  andc   $m5, $m5, REMAINDER
  or     $wanted, $m4, $m5
  NEGATE_IF_NEGATIVE $m1, $m0, $m1
  NEGATE_IF_NEGATIVE $m3, $m2, $m3

// Long division. The dividend moves up into the remainder, $m4:5, and the quotient follows it in.
.Lmagnitudes:
  zero   $m4
  zero   $m5
  setzi  $step, 63
2:
  SHIFT_IN $m5, $m4
  SHIFT_IN $m4, $m1
  SHIFT_IN $m1, $m0
  shl    $m0, $m0, 1
  cmpult $m6, $m5, $m3
  brnz   $m6, 3f
  cmpult $borrow, $m4, $m2
  cmpeq  $m6, $m5, $m3
  and    $m6, $m6, $borrow
  brnz   $m6, 3f
  sub    $m4, $m4, $m2
  sub    $m5, $m5, $m3
  sub    $m5, $m5, $borrow
  or     $m0, $m0, 1
3:
  brnzdec $step, 2b

  and    $m6, $wanted, REMAINDER
  movnz  $m0, $m6, $m4
  movnz  $m1, $m6, $m5
  NEGATE_IF_NEGATIVE $wanted, $m0, $m1
  .irp n, 7, 8, 9
  ld32   $m\n, $sp, \n - 7
  .endr
  add    $sp, $sp, FRAME_BYTES
  br     $lr
