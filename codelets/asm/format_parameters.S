// Expands a format's descriptor into the pairs of words that the other kernels load.
// quantise.hpp describes the descriptor, and families/quantise.cpp the pairs.

.alias out,      $m0
.alias fraction, $m1  // In bits, as is the next.
.alias exponent, $m2
.alias bias,     $m3
.alias flags,    $m4
.alias normal,   $m5  // The smallest normal number, as a float.
.alias last,     $m6  // The code of the largest value.
.alias u,        $m7
.alias v,        $m8
.alias w,        $m9
.alias infinity, $m10
.alias infinite, $m11  // Whether the format has infinities.

.equ SUBNORMALS,    1 << 0
.equ TOP_EXPONENT,  1 << 1
.equ TOP_CODE,      1 << 2
.equ SIGN_CODE,     1 << 3
.equ NEGATIVE_ZERO, 1 << 4
.equ IEEE,          1 << 5

.macro PAIR name, first, second
  st32 \first, $out, 2 * PARAMETER_\name
  st32 \second, $out, 2 * PARAMETER_\name + 1
.endm

.macro BOTH name, value
  PAIR \name, \value, \value
.endm

.macro CONSTANT name, bits
  .if (\bits) & 0xFFFFF
    ldconst $u, \bits
  .else
    or      $u, $mzero, \bits
  .endif
  BOTH \name, $u
.endm

.macro POWER result, power, more=0  // The float 2^(power + more).
  add \result, \power, 127 + (\more)
  shl \result, \result, 23
.endm

.macro ONES result, count
  setzi \result, 1
  shl   \result, \result, \count
  sub   \result, \result, 1
.endm

.macro QUAD name, half  // Overwrites $u, as do the next two.
  sort4x16lo $u, \half, \half
  BOTH QUAD_\name, $u
.endm

.macro QUAD_CONSTANT name, bits
  setzi $u, \bits
  QUAD  \name, $u
.endm

.macro QUAD_BOUNDS name, low, high
  sort4x16lo $u, \low, \high
  st32 $u, $out, 2 * PARAMETER_QUAD_\name
.endm

.macro HALF_POWER result, power, more=0  // The half 2^(power + more).
  add \result, \power, 15 + (\more)
  shl \result, \result, 10
.endm

.macro IF_FLAG flag, result, value  // Overwrites $w.
  and   $w, $flags, \flag
  movnz \result, $w, \value
.endm

.worker
entry:
  uput  $FP_CTL, $azero
  ld32  $out, $mvertex_base, FIELD_descriptor / 4
  ldz8  $fraction, $out, 0
  ldz8  $exponent, $out, 1
  lds8  $bias, $out, 2
  ldz8  $flags, $out, 3
  ld32  $out, $mvertex_base, FIELD_out / 4

  // Without an exponent, every code is a subnormal.
  brnz  $exponent, 1f
  or    $flags, $flags, SUBNORMALS
  andc  $flags, $flags, TOP_EXPONENT | TOP_CODE
1:
  and   $infinite, $flags, TOP_CODE | SIGN_CODE
  cmpeq $infinite, $infinite, TOP_CODE | SIGN_CODE
  IF_FLAG TOP_EXPONENT, $infinite, $flags
  or    $infinity, $mzero, 0x7F800000
  sub   $u, $mzero, $bias
  POWER $normal, $u, 1

  BOTH     EXPONENT, $infinity
  BOTH     NORMAL, $normal
  CONSTANT SIGN, 0x80000000
  CONSTANT ONE, 0x3F800000
  CONSTANT ABOVE_ONE, 0x3F800001
  CONSTANT LOW_BITS, 3
  CONSTANT EPSILON, 0x33800000
  CONSTANT NEGLIGIBLE, 0x2F800000
  CONSTANT PAYLOAD, 0x003FFFFF
  CONSTANT HALF_FRACTION, 0x03FF03FF
  CONSTANT NEGATIVE_TINY, 0x80800000
  CONSTANT FRACTION, 0x007FFFFF
  zero  $v
  IF_FLAG SUBNORMALS, $v, $u
  BOTH     SUBNORMAL_BITS, $v
  CONSTANT TINY, 0x00800000

// Scaling.
  POWER $v, $bias
  PAIR  INVERSES, $u, $v
  mov   $v, $normal
  IF_FLAG SUBNORMALS, $v, $u
  IF_FLAG NEGATIVE_ZERO, $v, $mzero
  BOTH  FLUSHED, $v
  add   $v, $bias, 1
  shl   $v, $v, 23
  and   $v, $v, $u
  movnz $v, $fraction, $infinity
  BOTH  EVEN, $v
  POWER $u, $fraction, -1
  BOTH  TO_QUANTA, $u
  sub   $v, $mzero, $fraction
  POWER $u, $v
  BOTH  FROM_QUANTA, $u

// Magic numbers and random bits.
  POWER $u, $v, 23
  BOTH  MAGIC, $u
  or    $u, $mzero, (127 + 64) << 23
  PAIR  BINADES, $normal, $u
  sub   $v, $v, $bias  // The smallest quantum is 2^(v + 1).
  POWER $u, $v, 24
  or    $u, $u, 1 << 22
  BOTH  LOW_MAGIC, $u
  POWER $u, $v
  sub   $v, 23, $fraction
  ONES  $w, $v
  add   $v, $w, 1
  sub   $u, $u, $v
  BOTH  NEARLY_HALF, $u
  xnor  $w, $w, $mzero
  BOTH  KEPT_BITS, $w
  cmpult $w, $fraction, 11
  mul   $v, $w, $fraction  // 23 - n
  POWER $u, $v
  BOTH  RANDOM_MAGIC, $u
  sub   $v, 23, $v
  ONES  $u, $v
  BOTH  RANDOM_BITS, $u

// The largest value, and what lies beyond it.
  add   $u, $exponent, $fraction
  ONES  $last, $u
  setzi $u, 1
  shl   $v, $u, $fraction
  and   $w, $flags, TOP_CODE
  min   $u, $u, $w
  IF_FLAG TOP_EXPONENT, $u, $v
  sub   $last, $last, $u
  sub   $u, 23, $fraction
  shl   $u, $last, $u
  add   $v, $u, $normal
  shr   $w, $u, 23
  brnz  $w, 1f
  BOTH  LARGEST, $v  // A subnormal. The only way to the aux registers is through memory.
  ld32  $a0, $out, 2 * PARAMETER_LARGEST
  ld32  $a1, $out, 2 * PARAMETER_NORMAL
  f32sub $a0, $a0, $a1
  atom  $v, $a0
  bri   2f
1:
  or    $w, $mzero, 1 << 23
  sub   $v, $v, $w
2:
  BOTH  LARGEST, $v
  or    $u, $v, 1 << 31
  PAIR  RANGE, $u, $v
  PAIR  RANGE_UP, $u, $infinity
  or    $u, $infinity, 1 << 31
  PAIR  RANGE_DOWN, $u, $v
  add   $v, $mzero, -1
  movnz $v, $infinite, $infinity
  BOTH  OVERFLOW, $v
  sub   $v, $infinity, 1
  sub   $w, $u, 1
  PAIR  FINITE, $w, $v
  movnz $u, $infinite, $w
  cmpeq $w, $infinite, 0
  add   $v, $v, $w
  PAIR  ORDINARY, $u, $v

// Codes. From here on, padding counts as fraction bits.
.alias top, $infinity  // The highest code that is not a NaN.
.alias nan, $m6        // It takes the place of $last.
  min   $infinite, $infinite, 1
  add   $top, $last, $infinite
  add   $v, $last, 1
  ld32  $u, $mvertex_base, FIELD_paddedWidth / 4
  sub   $u, $u, $exponent
  sub   $u, $u, $fraction
  sub   $u, $u, 1
  max   $u, $u, 0
  add   $fraction, $fraction, $u
  shl   $top, $top, $u
  shl   $nan, $last, $u
  shl   $v, $v, $u
  IF_FLAG TOP_CODE, $nan, $v
  add   $u, $exponent, $fraction
  sub   $v, 15, $u
  BOTH  SIGN_SHIFT, $v
  setzi $v, 1
  shl   $v, $v, $u
  IF_FLAG SIGN_CODE, $nan, $v
  sub   $v, 8, $exponent
  BOTH  SPARE_EXPONENT_BITS, $v

.alias shift, $m2  // From a code's place to a float's. It takes the place of $exponent.
  add   $v, $mzero, -1
  add   $w, $exponent, 23
  shl   $w, $v, $w
  sub   $shift, 23, $fraction
  BOTH  SHIFT, $shift
  shl   $v, $v, $shift
  BOTH  SIGNED_FIELDS, $v
  andc  $v, $v, $w
  BOTH  FIELDS, $v
  mov   $u, $w
  or    $v, $mzero, 254 << 23  // No code comes near it.
  IF_FLAG SIGN_CODE, $v, $u
  BOTH  SIGN_NAN, $v
  or    $u, $mzero, 254 << 23
  mov   $v, $u
  shl   $w, $top, $shift
  movnz $u, $infinite, $w
  st32  $u, $out, 2 * PARAMETER_SPECIALS
  mov   $u, $w
  IF_FLAG TOP_EXPONENT | TOP_CODE, $v, $u
  st32  $v, $out, 2 * PARAMETER_SPECIALS + 1
  sub   $u, 127, $bias  // It may be more than one float can scale by.
  shr   $v, $u, 1
  sub   $u, $u, $v
  POWER $u, $u
  POWER $v, $v
  PAIR  REBIAS, $u, $v

  brz   $fraction, 1f
  ldconst $u, 0x59C07E  // The fraction of the chip's own NaN.
  or    $v, $mzero, 1 << 22
  IF_FLAG IEEE, $u, $v
  shr   $u, $u, $shift
  or    $u, $u, $top
  IF_FLAG TOP_EXPONENT, $nan, $u
1:

// Packing in general. Formats of a low bias are scaled down, to leave room above.
  cmpslt $v, $bias, 64
  mul   $v, $v, -4
  POWER $u, $v
  BOTH  PACK_SCALE, $u
  shl   $v, $v, 23
  add   $normal, $normal, $v
  BOTH  PACK_NORMAL, $normal
  POWER $u, $bias, -127
  BOTH  PLAIN_SCALE, $u
  shl   $u, $top, $shift
  PAIR  PLAIN_RANGE, $mzero, $u
  add   $u, $u, $normal
  PAIR  PACK_RANGE, $mzero, $u
  shl   $u, $nan, $shift
  BOTH  PLAIN_NAN, $u
  add   $u, $u, $normal
  BOTH  PACK_NAN, $u

// Packing by way of a half.
  POWER $u, $bias, -15
  BOTH  HALF_SCALE, $u
  sub   $shift, $shift, 13
  shl   $u, $nan, $shift
  sort4x16lo $u, $u, $u
  BOTH  HALF_NAN, $u
  shl   $u, $top, $shift
  PAIR  HALF_RANGE, $mzero, $u
  ld32  $a0, $out, 2 * PARAMETER_HALF_RANGE + 1
  f16tof32 $a0, $a0
  st32  $a0, $out, 2 * PARAMETER_HALF_RANGE + 1

// Four halves at a time, which only a format of up to 5 exponent bits can use.
.alias descriptor, $normal
  ld32  $descriptor, $mvertex_base, FIELD_descriptor / 4
  ldz8  $v, $descriptor, 1
  cmpult $w, $v, 6
  brz   $w, 1f

  setzi $w, 0x0400
  shl   $v, $w, $v
  QUAD  SIGN_PLACE, $v
  setzi $w, 1
  shl   $w, $w, $shift
  sub   $v, $v, $w
  QUAD  FIELDS, $v
  shl   $top, $top, $shift
  QUAD  TOP, $top
  setzi $v, 0x7BFF
  setzi $w, 0xFBFF
  QUAD_BOUNDS FINITE, $w, $v
  IF_FLAG TOP_EXPONENT | TOP_CODE, $v, $top
  QUAD  NUMBERS, $v

  shl   $v, $bias, 10
  QUAD  SCALE, $v
  sub   $v, 15, $bias
  HALF_POWER $v, $v
  QUAD  REBIAS, $v
  ld32  $a0, $out, 2 * PARAMETER_QUAD_TOP
  ld32  $a1, $out, 2 * PARAMETER_QUAD_REBIAS
  f16v2mul $a0, $a0, $a1
  atom  $v, $a0
  QUAD_BOUNDS PACK_RANGE, $mzero, $v

  HALF_POWER $v, $bias
  setzi $w, 0x0400
  QUAD_BOUNDS INVERSES, $w, $v
  sub   $v, 1, $bias
  HALF_POWER $v, $v
  setzi $u, 1
  IF_FLAG SUBNORMALS, $v, $u
  IF_FLAG NEGATIVE_ZERO, $v, $mzero
  QUAD  FLUSHED, $v
  ldz8  $fraction, $descriptor, 0
  sub   $w, 1, $fraction
  HALF_POWER $v, $w
  QUAD  STEP, $v
  HALF_POWER $v, $w, 10
  or    $v, $v, 1 << 9
  QUAD  MAGIC, $v

  ld32  $a0, $out, 2 * PARAMETER_LARGEST
  f32tof16 $a0, $a0
  atom  $v, $a0
  BOTH  QUAD_LARGEST, $v
  setzi $top, 0x8000
  or    $top, $top, $v
  QUAD_BOUNDS RANGE, $top, $v
  setzi $w, 0x7BFF
  QUAD_BOUNDS RANGE_UP, $top, $w
  setzi $w, 0xFBFF
  QUAD_BOUNDS RANGE_DOWN, $w, $v

  QUAD_CONSTANT EXPONENT, 0x7C00
  QUAD_CONSTANT SIGN, 0x8000
  QUAD_CONSTANT LAST_BIT, 0x0001
  QUAD_CONSTANT BELOW_ZERO, 0x8001
  QUAD_CONSTANT TINY, 0x0400
  QUAD_CONSTANT HALF, 0x3800
  QUAD_CONSTANT NAN, 0x7ECE
1:
  exitz $mzero
