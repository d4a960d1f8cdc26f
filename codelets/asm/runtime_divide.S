// $m0 / $m1 and $m0 % $m1, as in C: the quotient rounds toward zero.

.include "runtime.inc"

.alias remainder, $m0
.alias divisor,   $m1
.alias quotient,  $m2
.alias sign,      $m5  // Of the result: all ones if it is negative.
.alias back,      $m6

// Negates x if `mask` is all ones.
.macro APPLY_SIGN result, x, mask
  xor    \result, \x, \mask
  sub    \result, \result, \mask
.endm

ROUTINE __udivsi3, __supervisor_udivsi3
  call   $back, .Ldivide
  mov    $m0, $quotient
  br     $lr

ROUTINE __umodsi3, __supervisor_umodsi3
  mov    $back, $lr
  bri    .Ldivide

ROUTINE __divsi3, __supervisor_divsi3
  xor    $sign, $m0, $m1
  call   $back, .LdivideMagnitudes
  APPLY_SIGN $m0, $quotient, $sign
  br     $lr

ROUTINE __modsi3, __supervisor_modsi3
  mov    $sign, $m0
  call   $back, .LdivideMagnitudes
  APPLY_SIGN $m0, $remainder, $sign
  br     $lr

.LdivideMagnitudes:
  shrs   $sign, $sign, 31
  .irp x, $m0, $m1       // `abs` would give 0 for the lowest integer.
  shrs   $m3, \x, 31
  APPLY_SIGN \x, \x, $m3
  .endr

// Long division, from the divisor's highest place under the dividend.
.Ldivide:
  brz    $divisor, __divide_by_zero
  zero   $quotient
  clz    $m3, $divisor
  clz    $m4, $remainder
  sub    $m3, $m3, $m4
  brneg  $m3, 3f
  shl    $divisor, $divisor, $m3
1:
  shl    $quotient, $quotient, 1
  cmpult $m4, $remainder, $divisor
  brnz   $m4, 2f
  sub    $remainder, $remainder, $divisor
  or     $quotient, $quotient, 1
2:
  shr    $divisor, $divisor, 1
  brnzdec $m3, 1b
3:
  br     $back
