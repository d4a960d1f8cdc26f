// For pack.S: the routes from four halves to four bytes.

.if ROUTE == ROUTE_LOW_HALF

  // Scaled to a half's bias, a value has its code among its bits. The sign is moved down to it.
  .macro PASS deliver
    { atom $codes, $y0;                                fnop }
    { atom $other, $y1;                                andc64     $y, $x, $k }
    { ld64 $k, $parameters, PARAMETER_QUAD_SIGN_PLACE; and64      $x, $x, $k }
    { shr  $codes, $codes, $shift;                     or64       $x, $x, $k }
    { shr  $other, $other, $shift;                     f16v4min   $x, $x, $azeros }
    { sort8x8lo $codes, $codes, $other;                f16v4clamp $y, $y, $t0 }
    { ld64 $k, $parameters, PARAMETER_HALF_NAN;        f16v4mul   $y, $t1:BL, $y }
    { ld64 $k, $parameters, PARAMETER_QUAD_SIGN;       f16v4min   $y, $y, $k }
    { FETCH;                                           or64       $y, $y, $x }
    { and  $codes, $codes, $constant;                  fnop }
    { \deliver;                                        fnop }
  .endm

  .macro PRIME
    FETCH
    LOAD $t0, QUAD_PACK_RANGE
    LOAD $t1, QUAD_SCALE
    ld64 $k, $parameters, PARAMETER_QUAD_SIGN
    LOAD $shift, SHIFT
    sub  $shift, $shift, 13
    LOAD $signShift, SIGN_SHIFT
    setzi      $constant, 0xFFFF
    shr        $constant, $constant, $signShift
    sort4x16lo $constant, $constant, $constant
    sort8x8lo  $constant, $constant, $constant
    PASS nop
  .endm

.elseif ROUTE == ROUTE_HIGH_HALF

  .macro PRIME
    FETCH
  .endm

  .macro PASS deliver
    { atom $codes, $x0;                 fnop }
    { atom $other, $x1;                 fnop }
    { FETCH;                            fnop }
    { sort8x8hi $codes, $codes, $other; fnop }
    { \deliver;                         fnop }
  .endm

.else

  // Twice a half has the bits of the half plus those of min(|x|, 2^-14), even beyond 65504.
  // A NaN first loses to $t, which is chosen to end up as its code.
  .macro PASS deliver
    { atom $codes, $x0; f16v4clamp $y, $y, $k0 }
    { atom $other, $x1; fnop }
    { FETCH;            fnop }
    .if NAN_IS_SIGN
      { atom $signs, $y0; f16v4add $x, $x, $azeros }  // Drops a NaN's sign.
    .else
      { atom $signs, $y0; fnop }
    .endif
    { atom $shift, $y1;                 f16v4absadd $y, $x, $azeros }
    { add  $codes, $codes, $signs;      andc64      $x, $x, $y }
    { add  $other, $other, $shift;      f16v4min    $y, $y, $t }
    { sort8x8hi $codes, $codes, $other; or64        $x, $x, $y }
    { \deliver;                         fnop }
  .endm

  .macro PRIME
    or $k0, $azero, 0x0400 << 16
    .if NAN_IS_SIGN
      ld64 $t, $parameters, PARAMETER_QUAD_EXPONENT
    .else
      ld64 $t, $parameters, PARAMETER_QUAD_LARGEST
    .endif
    PASS nop
  .endm

.endif
