// Rounds halves to the values of a format, four at a time, in the deterministic modes. The format
// has 1 to 8 fraction bits and a bias from 1 to 15.
//
// A value is scaled by 2 / binade, so that its quantum is the same in every binade, and is rounded
// by adding a number whose last place is that quantum. Half arithmetic makes a NaN of an infinity,
// and stops at 65504, which is above every such format.

.include "formats.inc"

.equ SAVED_X, 0  // A pair in the worker's scratch.

// An infinity that is to saturate becomes the largest half first.
.equ CLAMPS_INPUT, SATURATES && !INFINITIES

.macro FETCH
  ld64step $x, $mzero, $in+=, CTXT_WORKERS
.endm

.macro HEAD
  WITH QUAD_EXPONENT, andc64     $t, $k, $x  // The complement of a binade is 2 / binade.
  WITH QUAD_INVERSES, f16v4clamp $t, $t, $k0
  .if CLAMPS_INPUT
    WITH QUAD_FINITE, f16v4clamp $y, $x, $k0
  .endif
.endm

.macro NEAREST
  .if MODE == MODE_RA
    WITH QUAD_LAST_BIT, or64   $y, $y, $k  // No tie is left, and nothing has passed one.
  .endif
  WITH QUAD_MAGIC, f16v4absadd $y, $y, $k
  THEN             f16v4sub    $y, $y, $k
  WITH QUAD_HALF,  f16v4mul    $y, $k, $y
  THEN             f16v4mul    $y, $y, $t
.endm

// Rounds to nearest, and takes a step back if that went the wrong way. It borrows $x,
// whose store shares a bundle with the addition and so sees the old value.
.macro DIRECTED wrong, correction
  .if MODE == MODE_RZ
    WITH QUAD_SIGN, andc64 $y, $y, $k
  .endif
  WITH QUAD_MAGIC, f16v4add    $x, $y, $k
  AFTER "st64 $x, $mworker_base, SAVED_X", f16v4sub $x, $x, $k
  THEN             \wrong      $y, $x, $y
  WITH QUAD_STEP,  and64       $y, $y, $k
  THEN             \correction $y, $x, $y
  WITH QUAD_HALF,  f16v4mul    $y, $k, $y
  AFTER "ld64 $x, $mworker_base, SAVED_X", f16v4mul $y, $y, $t
.endm

// Leaves a magnitude in $y. A mask of ones is a NaN, and can be added as one.
.macro OVERFLOW
  .if SATURATES || (IEEE && MODE == MODE_RZ)
    WITH QUAD_RANGE,      f16v4clamp $y, $y, $k0
  .elseif IEEE && MODE == MODE_RU
    WITH QUAD_RANGE_UP,   f16v4clamp $y, $y, $k0
  .elseif IEEE && MODE == MODE_RD
    WITH QUAD_RANGE_DOWN, f16v4clamp $y, $y, $k0
  .endif
  .if MODE == MODE_RU || MODE == MODE_RD
    WITH QUAD_SIGN, andc64 $y, $y, $k
  .endif
  .if !SATURATES
    WITH QUAD_LARGEST, f16v4cmpgt $t, $y, $k
    THEN               f16v4add   $y, $y, $t
  .endif

  // In a minimum, a NaN loses to infinity but not to another NaN.
  .if INFINITIES
    .if IEEE
      THEN                f16v4cmpne $t, $x, $x
      WITH QUAD_EXPONENT, or64       $t, $t, $k
    .else
      WITH QUAD_SIGN,     andc64     $t, $x, $k
      WITH QUAD_EXPONENT, f16v4cmpne $t, $t, $k
      THEN                or64       $t, $t, $k
    .endif
    THEN f16v4min $y, $y, $t
  .endif
.endm

.macro BODY
  .if CLAMPS_INPUT
    START f16v4mul $y, $y, $t
  .else
    START f16v4mul $y, $x, $t
  .endif
  WITH QUAD_EXPONENT, andc64 $t, $k, $t
  .if MODE == MODE_RN || MODE == MODE_RA
    NEAREST
  .elseif MODE == MODE_RU
    DIRECTED f16v4cmplt, f16v4add
  .else
    DIRECTED f16v4cmpgt, f16v4sub
  .endif
  OVERFLOW
  .if FLUSHES
    WITH QUAD_FLUSHED, f16v4cmplt $t, $y, $k
    WITH QUAD_SIGN,    and64      $x, $x, $k
    THEN               or64       $y, $y, $x
    AFTER FETCH,       andc64     $y, $y, $t
  .else
    WITH QUAD_SIGN,    and64      $t, $x, $k
    AFTER FETCH,       or64       $y, $y, $t
  .endif
.endm

  ENTRY
  FETCH
  START fnop
  RESULT_LOOP
