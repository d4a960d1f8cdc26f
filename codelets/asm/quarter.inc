// FP8 in software, since this chip has no instructions for it. The metadata byte has the format in
// bit 7 (set for F143, clear for F152) and a signed power of two in bits 5:0.
// The includer names four free registers $t0 to $t3.

.equ QUARTER_NAN,      0x80
.equ FLOAT_FRACTION,   23
.equ FLOAT_TOP_FIELD,  0xFF
.equ FP_CTL_NANOO_BIT, 20

// From the metadata that a field points at: the float exponent field of the smallest normal number,
// and how many more fraction bits a float has.
.macro QUARTER_FORMAT field, lowest, extraBits
  ld32   \lowest, $mvertex_base, \field / 4
  ldz8   \lowest, \lowest, 0
  shr    $t0, \lowest, 7
  sub    \extraBits, FLOAT_FRACTION - 2, $t0
  shl    \lowest, \lowest, 26
  shrs   \lowest, \lowest, 26
  shl    $t0, $t0, 3                        // F143's bias is 8, and F152's 16.
  add    \lowest, \lowest, $t0
  add    \lowest, \lowest, 127 + 1 - 16
.endm

// Sets three more registers that the includer names, $lowest, $dropBase and $limit. Overwrites $a0.
.macro PREPARE_TO_ENCODE field
  QUARTER_FORMAT \field, $lowest, $dropBase
  add    $dropBase, $dropBase, $lowest
  uget   $a0, $FP_CTL
  atom   $limit, $a0
  shr    $limit, $limit, FP_CTL_NANOO_BIT   // It is the highest bit in use.
  add    $limit, $limit, QUARTER_NAN - 1    // What overflow gives: the largest code, or NaN.
.endm

// Turns the bits of a float into the nearest code, ties to even. It is all integer arithmetic, so it
// rounds once, draws nothing and raises nothing.
.macro ENCODE_QUARTER value
  .alias code,      $t0
  .alias exponent,  $t1
  .alias drop,      $t2
  .alias notFinite, $t3
  shl    $code, \value, 1
  shr    $code, $code, 1
  shr    $exponent, $code, FLOAT_FRACTION
  cmpeq  $notFinite, $exponent, FLOAT_TOP_FIELD

  // A normal number gets the quarter's exponent field. A subnormal one keeps just its hidden bit,
  // and has more bits to drop.
  min    $exponent, $exponent, $lowest
  sub    $drop, $dropBase, $exponent
  min    $drop, $drop, 31
  add    $exponent, $exponent, -1
  shl    $exponent, $exponent, FLOAT_FRACTION
  sub    $code, $code, $exponent

  // Rounds half up, having taken the least bit off unless the lower neighbour is odd.
  shr    $t1, $code, $drop
  and    $t1, $t1, 1
  add    $code, $code, $t1
  add    $code, $code, -1
  add    $drop, $drop, -1
  shr    $code, $code, $drop
  add    $code, $code, 1
  shr    $code, $code, 1

  min    $code, $code, $limit
  shl    $notFinite, $notFinite, 7
  max    $code, $code, $notFinite
  shr    \value, \value, 31
  min    \value, \value, $code              // Zero has no sign: that code is NaN.
  shl    \value, \value, 7
  or     \value, \value, $code
.endm
