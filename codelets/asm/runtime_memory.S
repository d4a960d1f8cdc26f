// C's memcpy, memmove, memset and memcmp. They store whole words wherever they can, and load no
// byte of the source that they were not given.

.include "runtime.inc"

.alias start,  $m0
.alias source, $m1
.alias bytes,  $m2
.alias target, $m3
.alias words,  $m4

// Returns if nothing is left, and goes to `byByte` unless a word can be stored. Otherwise it takes
// all the whole words off $bytes, and leaves one less than their count in $words.
.macro TAKE_WORDS byByte
  brz    $bytes, .Lreturn
  and    $words, $target, 3
  brnz   $words, \byByte
  shr    $words, $bytes, 2
  brz    $words, \byByte
  add    $words, $words, -1
  and    $bytes, $bytes, 3
.endm

.macro STORE_NEXT_BYTE
  STORE_BYTE $m4, $target, $m5, $m6
  add    $target, $target, 1
  add    $bytes, $bytes, -1
.endm

// The Poplar SDK's copy for kernels in assembly: $m8 bytes, from $m0 to $m1.
ROUTINE _Longmemcpy_entry
  mov    $target, $m1
  mov    $source, $m0
  mov    $bytes, $m8
  bri    .Lcopy

ROUTINE memmove
  sub    $m4, $start, $source
  cmpult $m4, $m4, $bytes
  brnz   $m4, .LcopyBackwards
ROUTINE memcpy
  mov    $target, $start
.Lcopy:
  TAKE_WORDS .LcopyByte
  and    $m5, $source, 3
  brnz   $m5, 2f
1:
  ld32step $m5, $mzero, $source+=, 1
  st32step $m5, $mzero, $target+=, 1
  brnzdec $words, 1b
  bri    .Lcopy
2:
  ldz8step $m5, $mzero, $source+=, 1
  shl    $m5, $m5, 24
  .rept 3
  ldz8step $m6, $mzero, $source+=, 1
  roll8r $m5, $m5, $m6
  .endr
  st32step $m5, $mzero, $target+=, 1
  brnzdec $words, 2b
  bri    .Lcopy
.LcopyByte:
  ldz8step $m4, $mzero, $source+=, 1
  STORE_NEXT_BYTE
  bri    .Lcopy

.LcopyBackwards:
  brz    $bytes, .Lreturn
  or     $m4, $start, $source
  or     $m4, $m4, $bytes
  and    $m4, $m4, 3
  brnz   $m4, 1f
  add    $bytes, $bytes, -4
  ld32   $m4, $source, $bytes, 0
  st32   $m4, $start, $bytes, 0
  bri    .LcopyBackwards
1:
  add    $bytes, $bytes, -1
  ldz8   $m4, $source, $bytes, 0
  add    $target, $start, $bytes
  STORE_BYTE $m4, $target, $m5, $m6
  bri    .LcopyBackwards

ROUTINE memset
  shuf8x8lo $m1, $m1, $m1
  sort4x16lo $m1, $m1, $m1
  mov    $target, $start
.Lset:
  TAKE_WORDS .LsetByte
1:
  st32step $m1, $mzero, $target+=, 1
  brnzdec $words, 1b
  bri    .Lset
.LsetByte:
  mov    $m4, $m1
  STORE_NEXT_BYTE
  bri    .Lset

ROUTINE memcmp, bcmp
  mov    $target, $m0
  zero   $m0
1:
  brz    $bytes, .Lreturn
  ldz8step $m0, $mzero, $target+=, 1
  ldz8step $m4, $mzero, $source+=, 1
  sub    $m0, $m0, $m4
  add    $bytes, $bytes, -1
  brz    $m0, 1b
.Lreturn:
  br     $lr
