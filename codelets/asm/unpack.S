// Turns a format's codes into floats or halves, two at a time. ROUTE is a PackRoute.

.include "formats.inc"

.alias low,       $m6
.alias high,      $m7
.alias lowShift,  $m8
.alias highShift, $m9
.alias backShift, $m10

.macro FETCH register
  .if IN_BYTES == 1
    ldz16step \register, $mzero, $in+=, CTXT_WORKERS
  .else
    ld32step  \register, $mzero, $in+=, CTXT_WORKERS
  .endif
.endm

  ENTRY

.if ROUTE == ROUTE_GENERAL || ROUTE == ROUTE_NO_SUBNORMALS

  // The main pipe moves each code's fields to where a float has them, with copies of the sign
  // above. They reach the aux pipe through the worker's scratch, a grain ahead.
  .macro HEAD
    AFTER "st32 $high, $mworker_base, 1", fnop
    AFTER "ld64 $x, $mworker_base, 0",    fnop
    WITH FIELDS, and64 $y, $x, $k
  .endm

  .macro BODY
    // What to add for a special code: infinity, or a mask of ones, which is a NaN.
    START fnop
    WITH SPECIALS,                        f32v2cmpeq $t, $k0:B, $y
    AFTER "FETCH $high",                  f32v2cmplt $x, $k1:B, $y
    .if ROUTE == ROUTE_GENERAL
      WITH EXPONENT,                        and64    $t, $t, $k
      AFTER "shl $low, $high, $lowShift",   or64     $t, $t, $x

      // Read as a subnormal, a normal code is too small. Read as a normal, a subnormal is flushed.
      WITH SUBNORMAL_BITS,                  and64    $x, $y, $k
      WITH NORMAL,                          or64     $x, $x, $k
      AFTER "shrs $low, $low, $backShift",  f32v2sub $x, $x, $k
      WITH REBIAS,                          f32v2mul $y, $k0:B, $y
      AFTER "shl $high, $high, $highShift", f32v2mul $y, $k1:B, $y
      AFTER "shrs $high, $high, $backShift", f32v2max $y, $y, $x
    .else
      AFTER "shl $low, $high, $lowShift",   and      $t0, $t0, 0x7F800000
      AFTER "shrs $low, $low, $backShift",  and      $t1, $t1, 0x7F800000
      AFTER "shl $high, $high, $highShift", or64     $t, $t, $x
      WITH REBIAS,                          f32v2mul $y, $k0:B, $y
      AFTER "shrs $high, $high, $backShift", f32v2mul $y, $k1:B, $y
    .endif
    AFTER "ld64 $x, $mworker_base, 0",    f32v2add   $y, $y, $t

    .if NAN_IS_SIGN
      WITH SIGNED_FIELDS,                 and64      $t, $x, $k
      WITH SIGN_NAN,                      f32v2cmpeq $t, $t, $k
      THEN                                f32v2add   $y, $y, $t
    .endif
    WITH SIGN,                            and64      $t, $x, $k
    SIGN_RESULT "st32 $low, $mworker_base, 0"
  .endm

  ld32 $lowShift, $parameters, 2 * PARAMETER_SIGN_SHIFT
  add  $lowShift, $lowShift, 16
  sub  $highShift, $lowShift, 8 * IN_BYTES
  ld32 $backShift, $parameters, 2 * PARAMETER_SPARE_EXPONENT_BITS
  FETCH $high
  shl  $low, $high, $lowShift
  shrs $low, $low, $backShift
  shl  $high, $high, $highShift
  shrs $high, $high, $backShift
  st32 $low, $mworker_base, 0
  START fnop

.else

  // With eight exponent bits, a code is the top of a float.
  .macro HEAD
    .if ROUTE == ROUTE_SHIFTED_TOP_BITS
      AFTER "FETCH $low", fnop
      AFTER "and $low, $low, $high", fnop
      AFTER "shl $low, $low, $lowShift", fnop
      AFTER "st32 $low, $mworker_base, 0", fnop
      AFTER "ld32 $x0, $mworker_base, 0", sort4x16lo $y0, $azero, $x0
    .else
      AFTER "FETCH $x0", sort4x16lo $y0, $azero, $x0
    .endif
  .endm

  .macro BODY
    START sort4x16hi $y1, $azero, $x0
  .endm

  .if ROUTE == ROUTE_SHIFTED_TOP_BITS
    ld32       $lowShift, $parameters, 2 * PARAMETER_SIGN_SHIFT
    setzi      $high, 0xFFFF
    shr        $high, $high, $lowShift
    sort4x16lo $high, $high, $high
  .endif
  START fnop

.endif

  RESULT_LOOP
