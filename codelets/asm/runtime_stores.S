// Stores of less than a word, or off its alignment: $m1 or $a0, to the address $m0.

.include "runtime.inc"

.alias address, $m0
.alias value,   $m1

ROUTINE __st8, __supervisor_st8
  STORE_BYTE $value, $address, $m2, $m3
  br     $lr

ROUTINE __st16, __supervisor_st16
  and    $m2, $address, 2
  andc   $address, $address, 2
  ld32   $m3, $address, 0
  brnz   $m2, 1f
  roll16 $value, $m3, $value
  swap16 $value, $value
  st32   $value, $address, 0
  br     $lr
1:
  sort4x16lo $value, $m3, $value
  st32   $value, $address, 0
  br     $lr

// Kernels in assembly count on this one to change only $m0-1 and $a0-1.
ROUTINE __st16f
  and    $m1, $address, 2
  andc   $address, $address, 2
  ld32   $a1, $address, 0
  { brnz $m1, 1f; sort4x16lo $a0, $a1, $a0 }
  sort4x16hi $a0, $a0, $a1
1:
  st32   $a0, $address, 0
  br     $lr

ROUTINE __st16f_misaligned
  atom   $value, $a0
ROUTINE __st16_misaligned, __supervisor_st16_misaligned
  setzi  $m2, 1
  bri    .LeachByte

ROUTINE __st32f_align1, __st32f_align2
  atom   $value, $a0
ROUTINE __st32_align1, __st32_align2, __supervisor_st32_align1, __supervisor_st32_align2
  setzi  $m2, 3
.LeachByte:
  mov    $m3, $value
  STORE_BYTE $m3, $address, $m4, $m5
  shr    $value, $value, 8
  add    $address, $address, 1
  brnzdec $m2, .LeachByte
  br     $lr
