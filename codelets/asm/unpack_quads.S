// Turns four byte codes into four halves. ROUTE is one of the PackRoutes by way of a half.
//
// The main pipe moves each code's fields to where a half has them. They reach the aux pipe through
// the worker's scratch, a grain ahead.

.include "formats.inc"

.alias low,   $m6
.alias high,  $m7
.alias shift, $m8

.macro FETCH
  ld32step $high, $mzero, $in+=, CTXT_WORKERS
.endm

.macro SPREAD register, part
  .if ROUTE == ROUTE_LOW_HALF
    shuf8x8\part \register, $high, $mzero
  .else
    shuf8x8\part \register, $mzero, $high
  .endif
.endm

.macro ALIGN register
  shl \register, \register, $shift
.endm

.macro HEAD
  AFTER "st32 $low, $mworker_base, 0", fnop
  AFTER "st32 $high, $mworker_base, 1", fnop
  AFTER "ld64 $x, $mworker_base, 0", fnop
  .if ROUTE == ROUTE_LOW_HALF
    WITH QUAD_FIELDS, and64    $y, $x, $k
  .elseif ROUTE == ROUTE_RAISED_HALF
    WITH QUAD_HALF,   f16v4mul $y, $k, $x
  .endif
.endm

.macro LOW_HALF
  START                     fnop
  WITH QUAD_SIGN_PLACE,     and64      $x, $x, $k
  AFTER FETCH,              f16v4cmpne $x, $x, $azeros
  WITH QUAD_SIGN,           and64      $x, $x, $k
  WITH QUAD_NUMBERS,        f16v4cmpgt $t, $y, $k
  AFTER "SPREAD $low, lo",  f16v4add   $y, $y, $t  // A mask of ones is a NaN.
  .if INFINITIES
    WITH QUAD_TOP,          f16v4cmpeq $t, $y, $k
    AFTER "SPREAD $high, hi", andc64   $y, $y, $t
    WITH QUAD_EXPONENT,     and64      $t, $t, $k
    AFTER "ALIGN $low",     or64       $x, $x, $t
  .else
    AFTER "SPREAD $high, hi", fnop
    AFTER "ALIGN $low",     fnop
  .endif
  .if FLUSHES
    WITH QUAD_TINY,         f16v4cmplt $t, $y, $k
    THEN                    andc64     $y, $y, $t
  .endif
  WITH QUAD_REBIAS,         f16v4mul   $y, $k, $y
  AFTER "ALIGN $high",      or64       $y, $y, $x
.endm

// The clamp changes nothing but a NaN, which becomes the chip's own.
.macro HIGH_HALF
  START                     f16v4clamp $y, $x, $k0
  AFTER FETCH,              and64      $x, $x, $t
  AFTER "SPREAD $low, lo",  or64       $y, $y, $x
  AFTER "SPREAD $high, hi", fnop
.endm

// HEAD has halved each half, which made a NaN of the top binade. That is halved by clearing a bit.
.macro RAISED_HALF
  START                     f16v4cmpne $t, $y, $y
  AFTER FETCH,              andc64     $y, $y, $t
  AFTER "SPREAD $low, lo",  and64      $t, $t, $x
  WITH QUAD_TINY,           andc64     $t, $t, $k
  AFTER "SPREAD $high, hi", or64       $y, $y, $t
.endm

.macro BODY
  .if ROUTE == ROUTE_LOW_HALF
    LOW_HALF
  .elseif ROUTE == ROUTE_HIGH_HALF
    HIGH_HALF
  .else
    RAISED_HALF
  .endif
  .if NAN_IS_SIGN
    WITH QUAD_LAST_BIT,   or64       $t, $y, $k
    WITH QUAD_BELOW_ZERO, f16v4cmpeq $t, $t, $k
    WITH QUAD_NAN,        and64      $t, $t, $k
    THEN                  or64       $y, $y, $t
  .endif
.endm

  ENTRY
  FETCH
  SPREAD $low, lo
  SPREAD $high, hi
  .if ROUTE == ROUTE_HIGH_HALF
    ldconst $k0, 0x7C00FC00  // From -infinity to infinity.
    ld64    $t, $parameters, PARAMETER_QUAD_SIGN
  .elseif ROUTE == ROUTE_LOW_HALF
    ld32    $shift, $parameters, 2 * PARAMETER_SHIFT
    sub     $shift, $shift, 13
    ALIGN   $low
    ALIGN   $high
  .endif
  START fnop
  RESULT_LOOP
