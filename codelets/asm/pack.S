// Turns floats or halves that a format holds into its codes, a word at a time. ROUTE is a PackRoute.
// Signs are taken from the input's bits, because arithmetic drops that of a NaN.
//
// Each route defines PRIME, which loads constants and starts the first grain, and PASS, which
// finishes a grain, hands $codes to the main instruction `deliver`, and starts the next.

.include "formats.inc"

.alias codes,     $m6
.alias other,     $m7
.alias signs,     $m8
.alias shift,     $m9
.alias signShift, $m10
.alias constant,  $m11

// The strides within a grain of bytes, which is two pairs of floats, and from it to the next.
.equ WITHIN,  1
.equ BETWEEN, 2 * CTXT_WORKERS - 1

.macro LOAD register, parameter
  ld32 \register, $parameters, 2 * PARAMETER_\parameter
.endm

.macro FETCH stride=CTXT_WORKERS
  ld64step $x, $mzero, $in+=, \stride
.endm

.if IN_BYTES == 2

  .include "pack_quads.inc"

.elseif ROUTE == ROUTE_GENERAL

  // With n the smallest normal number, |x| + max(|x|, n) has the bits of n plus those of the code.
  .macro PAIR result, stride
    { ld64 $k, $parameters, PARAMETER_PACK_NORMAL; f32v2absadd $x, $x, $azeros }
    { atom $signs, $t0;                            f32v2mul    $x, $t1:B, $x }
    { shr  $signs, $signs, $signShift;             f32v2max    $y, $x, $k }
    { ld64 $k, $parameters, PARAMETER_PACK_RANGE;  f32v2add    $y, $y, $x }
    { ld64 $k, $parameters, PARAMETER_PACK_NAN;    f32v2clamp  $y, $y, $k }
    .if !LOW_NAN
      { FETCH \stride;                             f32v2min    $y, $y, $k }
    .else
      { nop;                                       f32v2cmpne  $x, $y, $y }
      { nop;                                       and64       $k, $k, $x }
      { FETCH \stride;                             andc64      $y, $y, $x }
      { nop;                                       or64        $y, $y, $k }
    .endif
    { atom       $codes, $y0;               and        $k0, $x0, 1 << 31 }
    { atom       $other, $y1;               and        $k1, $x1, 1 << 31 }
    { sub        $codes, $codes, $constant; sort4x16hi $t0, $k0, $k1 }
    { sub        $other, $other, $constant; fnop }
    { shr        $codes, $codes, $shift;    fnop }
    { shr        $other, $other, $shift;    fnop }
    { sort4x16lo $codes, $codes, $other;    fnop }
    { or         \result, $codes, $signs;   fnop }
  .endm

  .macro PRIME
    .if OUT_BYTES == 1
      FETCH WITHIN
    .else
      FETCH
    .endif
    { LOAD $t1, PACK_SCALE;        and        $k0, $x0, 1 << 31 }
    { LOAD $constant, PACK_NORMAL; and        $k1, $x1, 1 << 31 }
    { LOAD $shift, SHIFT;          sort4x16hi $t0, $k0, $k1 }
    LOAD $signShift, SIGN_SHIFT
  .endm

  .macro PASS deliver
    .if OUT_BYTES == 1
      PAIR $m0, BETWEEN
      PAIR $codes, WITHIN
      { sort8x8lo $codes, $m0, $codes; fnop }
    .else
      PAIR $codes, CTXT_WORKERS
    .endif
    { \deliver; fnop }
  .endm

.elseif ROUTE == ROUTE_NO_SUBNORMALS

  // A product changes the bias, and then the code is among the float's bits.
  .macro PRIME
    FETCH
    { LOAD $t1, PLAIN_SCALE;       and        $k0, $x0, 1 << 31 }
    { LOAD $shift, SHIFT;          and        $k1, $x1, 1 << 31 }
    { LOAD $signShift, SIGN_SHIFT; sort4x16hi $t0, $k0, $k1 }
  .endm

  .macro PASS deliver
    { atom $signs, $t0;                            f32v2absadd $x, $x, $azeros }
    { ld64 $k, $parameters, PARAMETER_PLAIN_RANGE; f32v2mul    $x, $t1:B, $x }
    { ld64 $k, $parameters, PARAMETER_PLAIN_NAN;   f32v2clamp  $y, $x, $k }
    { FETCH;                                       f32v2min    $y, $y, $k }
    { shr        $signs, $signs, $signShift;       and         $k0, $x0, 1 << 31 }
    { atom       $codes, $y0;                      and         $k1, $x1, 1 << 31 }
    { atom       $other, $y1;                      sort4x16hi  $t0, $k0, $k1 }
    { shr        $codes, $codes, $shift;           fnop }
    { shr        $other, $other, $shift;           fnop }
    { sort4x16lo $codes, $codes, $other;           fnop }
    { or         $codes, $codes, $signs;           fnop }
    { \deliver;                                    fnop }
  .endm

.elseif ROUTE == ROUTE_LOW_HALF || ROUTE == ROUTE_HIGH_HALF

  // Scaled to a half's bias and narrowed, a value has its code among its bits, subnormal or not.
  // The aux pipe does that to one pair while the main pipe gathers the bytes of those before.
  .alias moreSigns, $parameters

  .macro PAIR result, stride, first, second, third, fourth, sixth
    { \first;                sort4x16hi  $y0, $x0, $x1 }
    .if ROUTE == ROUTE_LOW_HALF
      { \second;             f32v2absadd $x, $x, $azeros }
    .else
      { nop;                 and         $y0, $y0, $k1 }
    .endif
    { \third;                f32v2mul    $x, $k0:B, $x }
    { \fourth;               f32v2clamp  $x, $x, $t }  // An infinity would not survive narrowing.
    { FETCH \stride;         f32v2tof16  $y1, $x }
    .if ROUTE == ROUTE_LOW_HALF
      { \sixth;              f16v2min    $y1, $y1, $k1 }  // A NaN loses to its own code.
    .else
      { \sixth;              or          $y1, $y1, $y0 }
    .endif
    { atom \result, $y1;     fnop }
  .endm

  .if ROUTE == ROUTE_LOW_HALF
    .macro FIRST_PAIR deliver
      PAIR $codes, BETWEEN, "shr $other, $other, $shift", "atom $signs, $y0", \
           "sort8x8lo $codes, $codes, $other", "or $codes, $codes, $moreSigns", "\deliver"
    .endm

    .macro SECOND_PAIR
      PAIR $other, WITHIN, "shr $codes, $codes, $shift", "atom $moreSigns, $y0", \
           "sort8x8hi $moreSigns, $signs, $moreSigns", "and $moreSigns, $moreSigns, $constant", \
           "shr $moreSigns, $moreSigns, $signShift"
    .endm

    .macro LOAD_CONSTANTS
      ld64    $t, $parameters, PARAMETER_HALF_RANGE
      LOAD    $k1, HALF_NAN
      LOAD    $shift, SHIFT
      sub     $shift, $shift, 13
      LOAD    $signShift, SIGN_SHIFT
      sub     $signShift, $signShift, 8
      ldconst $constant, 0x80808080
    .endm
  .else
    // Adding one to a half makes infinity of 65504, and changes no other top byte.
    .macro FIRST_PAIR deliver
      PAIR $codes, BETWEEN, "add $other, $other, $constant", nop, \
           "sort8x8hi $codes, $codes, $other", nop, "\deliver"
    .endm

    .macro SECOND_PAIR
      PAIR $other, WITHIN, "add $codes, $codes, $constant", nop, nop, nop, nop
    .endm

    .macro LOAD_CONSTANTS
      ldconst $t0, 0xC77FE000  // -65504
      ldconst $t1, 0x477FE000
      ldconst $k1, 0x80008000
      ldconst $constant, 0x00010001
    .endm
  .endif

  .macro PRIME
    LOAD $k0, HALF_SCALE
    LOAD_CONSTANTS
    FETCH WITHIN
    FIRST_PAIR nop
  .endm

  .macro PASS deliver
    SECOND_PAIR
    FIRST_PAIR "\deliver"
  .endm

.elseif ROUTE == ROUTE_TOP_BITS

  .macro PRIME
    FETCH
  .endm

  .alias codes, $y0
  .macro PASS deliver
    { FETCH;    sort4x16hi $codes, $x0, $x1 }
    { \deliver; fnop }
  .endm

.elseif ROUTE == ROUTE_SHIFTED_TOP_BITS

  .macro PRIME
    FETCH
    LOAD       $shift, SIGN_SHIFT
    setzi      $constant, 0xFFFF
    shr        $constant, $constant, $shift
    sort4x16lo $constant, $constant, $constant
  .endm

  .macro PASS deliver
    { FETCH;                          sort4x16hi $y0, $x0, $x1 }
    { atom $codes, $y0;               fnop }
    { shr  $codes, $codes, $shift;    fnop }
    { and  $codes, $codes, $constant; fnop }
    { \deliver;                       fnop }
  .endm

.elseif ROUTE == ROUTE_NEAREST_BFLOAT16

  // This route alone takes any float, and rounds it. The aux pipe gives each NaN the standard
  // payload, and splits the pair into top and bottom halves. A top's last bit is merged into its
  // bottom, so that the main pipe need only add one wherever the bottom exceeds 0x8000.
  .macro PASS deliver
    { atom $other, $k1;               f32v2cmpne $y, $x, $x }
    { and  $signs, $other, $constant; and64      $y, $y, $t }
    { add  $signs, $signs, $constant; or64       $x, $x, $y }
    { and  $signs, $signs, $other;    andc       $y0, $y0, 0xFFC00000 }
    { andc $signs, $signs, $constant; andc       $y1, $y1, 0xFFC00000 }
    { shr  $signs, $signs, 15;        andc64     $x, $x, $y }
    { add  $codes, $codes, $signs;    sort4x16hi $y0, $x0, $x1 }
    { FETCH;                          sort4x16lo $y1, $x0, $x1 }
    { \deliver;                       and        $k1, $y0, $k0 }
    { atom $codes, $y0;               or         $k1, $k1, $y1 }
  .endm

  .macro PRIME
    FETCH
    ldconst $t0, 0x7FFFFFFF
    mov     $t1, $t0
    ldconst $k0, 0x00010001
    ldconst $constant, 0x7FFF7FFF
    PASS nop
  .endm

.endif

  ENTRY
  PRIME
  FOR_EACH_GRAIN
  PASS "st32step $codes, $out, $offset+=, CTXT_WORKERS"
  NEXT_GRAIN

  EXIT_UNLESS_LEFTOVER
  PASS "mov $m5, $codes"
  shr $leftover, $share, SHARE_LEFTOVER_SHIFT  // A pass may have used its register.
  EXIT_WITH_LEFTOVER $m5
