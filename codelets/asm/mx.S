// The scales of MX blocks. STEP is an MxStep: it finds them, divides by them, or multiplies by them.
//
// Rows of `rowLength` elements are cut into blocks of 32, each with a byte in `scales`. Each worker
// has four words in `shares`: its first element, how many it has, the first one's block, and its
// column. To find scales it must have whole blocks, and whole words of `scales`.
//
// `largestPower` is that of two in the elements' format. A block whose scale's code is below
// `leastOrdinary` takes a longer loop, which is right for subnormals and underflow too.

.include "formats.inc"
.include "bytes.inc"

.alias first,     $m0
.alias remaining, $m1
.alias block,     $m2
.alias column,    $m5
.alias length,    $m6
.alias lane,      $m7  // From the first element of a pair to the second.
.alias code,      $m8
.alias u,         $m9
.alias v,         $m10
.alias count,     $m11

.equ BLOCK,    32
.equ NAN_CODE, 255

// Pairs in the worker's scratch.
.equ FACTORS, 0
.equ MASK,    1
.equ LIFT,    2
.equ SIGN,    3
.equ SIGNS,   4
.equ RANGE,   5

.macro FROM_SCRATCH pair, aux:vararg
  AFTER "ld64 $k, $mworker_base, \pair", \aux
.endm

.macro KEEP pair, first, second
  st32 \first, $mworker_base, 2 * \pair
  st32 \second, $mworker_base, 2 * \pair + 1
.endm

.macro LOAD_PAIR
  .if IN_BYTES == 4
    { ld32      $x1, $in, $mzero, $lane;    fnop }
    { ld32step  $x0, $mzero, $in+=, STRIDE; fnop }
  .else
    { ldb16     $x1, $in, $mzero, $lane;    fnop }
    { ldb16step $x0, $mzero, $in+=, STRIDE; f16tof32 $x1, $x1 }
    { nop;                                  f16tof32 $x0, $x0 }
  .endif
.endm

// Lanes 0 and 1 take the two halves of the block, which overlap if its length is odd.
.macro FIND
  .equ STRIDE, 1
  { shr $lane, $length, 1;      zero $y }
  { sub $count, $length, $lane; zero $t }
  .align 8
  { rpt $count, (2f - 1f) / 8 - 1; fnop }
1:
  LOAD_PAIR
  { nop; f32v2absmax $y, $y, $x }
  { nop; f32v2absadd $t, $t, $x }  // A NaN loses in a maximum, but shows in a sum.
2:
  { FIELD $v, largestPower;  f32max    $y0, $y0, $y1 }
  { atom  $code, $y0;        f32add    $t0, $t0, $t1 }
  { shr   $code, $code, 23;  f32cmpne  $t0, $t0, $t0 }
  cmpeq $u, $code, 255
  sub   $code, $code, $v
  max   $code, $code, 0
  setzi $v, NAN_CODE - 1
  movnz $code, $u, $v  // An infinity takes the largest scale.
  atom  $u, $t0
  or    $code, $code, $u

  and   $u, $block, 3
  shl   $u, $u, 3
  setzi $v, 0xFF
  shl   $v, $v, $u
  shl   $code, $code, $u
  FIELD $out, scales
  andc  $u, $block, 3
  add   $out, $out, $u
  MERGE_WORD $code, $out, $v, $u
.endm

.macro FOR_EACH_PAIR
  shr $count, $length, $lane
  .align 8
  { rpt $count, (2f - 1f) / 8 - 1; fnop }
1:
  LOAD_PAIR
.endm

.macro NEXT_PAIR
  .if INTEGERS && STEP == STEP_DIVIDE
    AFTER "ld64 $t, $mworker_base, RANGE", f32v2clamp $y, $y, $t
  .endif
  END nop
  { st32     $y1, $out, $mzero, $lane;    fnop }
  { st32step $y0, $mzero, $out+=, STRIDE; fnop }
2:
.endm

// Arithmetic would flush a float subnormal, so it is lifted by the smallest normal number, which
// is then taken off again. A quotient that is too small for a float becomes that number, so that
// it stays inexact. In a block whose scale is NaN, all becomes +0.
.macro DIVIDE_WITH_CARE
  cmpult $count, $code, NAN_CODE
  shl    $u, $count, 23
  KEEP   MASK, $u, $u
  shl    $u, $count, 31
  KEEP   SIGN, $u, $u
  FOR_EACH_PAIR
  START                f32v2cmpeq  $t, $x, $azeros
  FROM_SCRATCH MASK,   and64       $t, $t, $k
  THEN                 or64        $y, $x, $t
  FROM_SCRATCH SIGN,   and64       $x, $x, $k
  THEN                 f32v2absadd $y, $y, $azeros
  AFTER "st64 $x, $mworker_base, SIGNS", f32v2cmpgt $x, $y, $t
  FROM_SCRATCH MASK,   and64       $x, $x, $k
  FROM_SCRATCH FACTORS, f32v2mul   $y, $k0:B, $y
  THEN                 f32v2mul    $t, $k0:B, $t
  THEN                 f32v2sub    $y, $y, $t
  THEN                 f32v2mul    $y, $k1:B, $y
  THEN                 f32v2max    $y, $y, $x
  FROM_SCRATCH SIGNS,  or64        $y, $y, $k
  NEXT_PAIR
.endm

// A product that would be a float subnormal is lifted by the smallest normal number before the
// second factor, and that bit is cleared afterwards. A NaN has no sign.
.macro MULTIPLY_WITH_CARE
  sub  $u, 1, $v
  max  $u, $u, 0
  shl  $u, $u, 23
  KEEP LIFT, $u, $u
  or   $u, $mzero, 1 << 31
  KEEP SIGN, $u, $u
  FOR_EACH_PAIR
  START                 f32v2absadd $y, $x, $azeros
  FROM_SCRATCH FACTORS, f32v2mul    $y, $k0:B, $y
  FROM_SCRATCH LIFT,    f32v2cmplt  $t, $y, $k
  THEN                  and64       $t, $t, $k
  THEN                  f32v2add    $y, $y, $t
  FROM_SCRATCH FACTORS, f32v2mul    $y, $k1:B, $y
  THEN                  f32v2mul    $t, $k1:B, $t
  THEN                  andc64      $y, $y, $t
  THEN                  f32v2cmpeq  $t, $y, $y
  FROM_SCRATCH SIGN,    and64       $t, $t, $k
  THEN                  and64       $t, $t, $x
  THEN                  or64        $y, $y, $t
  NEXT_PAIR
.endm

// The elements of an integer format count in 64ths.
.macro SCALE
  .equ STRIDE, 2
  .equ UNIT_CODE, 127 + 6 * INTEGERS
  FIELD $out, out
  shl   $u, $first, 2
  add   $out, $out, $u
  FIELD $code, scales
  ldz8  $code, $code, $block, 0
  .if STEP == STEP_DIVIDE
    sub $v, UNIT_CODE, $code
  .else
    sub $v, $code, UNIT_CODE
  .endif
  FIELD  $u, leastOrdinary
  cmpult $u, $code, $u
  brnz   $u, extreme
  cmpult $u, $code, NAN_CODE - 1
  brz    $u, extreme

  add  $v, $v, 127
  shl  $v, $v, 23
  st32 $v, $mworker_base, 0
  ld32 $k0, $mworker_base, 0
  FOR_EACH_PAIR
  START f32v2mul $y, $k0:B, $x
  NEXT_PAIR
  bri endOfRun

extreme:
  // Two factors, since one float may not hold 2^v. The power of the second stays in $v.
  shrs  $u, $v, 1
  sub   $v, $v, $u
  add   $u, $u, 127
  shl   $u, $u, 23
  cmpeq $count, $code, NAN_CODE
  sub   $count, $mzero, $count
  or    $u, $u, $count  // A mask of ones is a NaN.
  add   $count, $v, 127
  shl   $count, $count, 23
  KEEP  FACTORS, $u, $count
  .if STEP == STEP_DIVIDE
    DIVIDE_WITH_CARE
  .else
    MULTIPLY_WITH_CARE
  .endif
.endm

.worker
.align 8
entry:
  { get $u, $WSR; uput $FP_CTL, $azero }
  shl  $u, $u, 4
  ld32 $first, $mvertex_base, $u, FIELD_shares / 4
  ld32 $remaining, $mvertex_base, $u, FIELD_shares / 4 + 1
  ld32 $block, $mvertex_base, $u, FIELD_shares / 4 + 2
  ld32 $column, $mvertex_base, $u, FIELD_shares / 4 + 3
  brz  $remaining, done
  .if INTEGERS && STEP == STEP_DIVIDE
    // Two's complement saturates at -128 and 127, which no format's rounding would do.
    or      $u, $mzero, 0xC3000000
    ldconst $v, 0x42FE0000
    KEEP    RANGE, $u, $v
  .endif

// A run ends where the block, the row or the share does.
nextRun:
  and   $u, $column, BLOCK - 1
  sub   $length, BLOCK, $u
  FIELD $v, rowLength
  sub   $u, $v, $column
  min   $length, $length, $u
  min   $length, $length, $remaining
  FIELD $in, in
  mul   $u, $first, IN_BYTES
  add   $in, $in, $u
  .if STEP == STEP_FIND
    FIND
  .else
    // It is whole pairs or else one element, in both lanes.
    shr  $lane, $length, 1
    min  $lane, $lane, 1
    andc $length, $length, $lane
    SCALE
  .endif

endOfRun:
  add   $first, $first, $length
  sub   $remaining, $remaining, $length
  add   $column, $column, $length
  FIELD $v, rowLength
  cmpne $u, $column, $v
  mul   $column, $column, $u
  and   $u, $column, BLOCK - 1
  cmpeq $u, $u, 0
  add   $block, $block, $u
  brnz  $remaining, nextRun
done:
  exitz $mzero
