// Rounds a pair of floats or halves to the values of a format, without branches.
//
// HEAD and BODY take $x through three stages to $y: rounding, overflow and sign. The symbols that
// choose among their forms are those of QuantiseVariant; the format's numbers are in the parameter
// tensor. Rounding divides by the quantum, exactly, to get k + t, chooses k or k + 1, and
// multiplies back.
//
// The kernel defines two macros. FETCH is a main instruction, which BODY issues once $x is free.
// TAKE_BITS is the lines that load the caller's random words into the pair that it names.

.include "formats.inc"
.include "noise.inc"

// Pairs in the worker's scratch.
.equ SAVED_X,      0
.equ SAVED_BINADE, 1
.equ SAVED_LIFT,   2
.equ SAVED_NOISE,  3
.equ SAVED_HALVES, 4

// The modes that f32int has keep its numbers.
.equ IS_RANDOM,   MODE == MODE_SR || MODE == MODE_SX
.equ IS_DIRECTED, MODE == MODE_RU || MODE == MODE_RD || MODE == MODE_RZ
.equ IS_SIGNED,   MODE <= MODE_RA && !MAGIC  // Whether rounding leaves a sign on $y.

// Lines that fill the pair `x` or `y` with random words.
.macro DRAW pair, main=nop
  .if GIVEN_BITS
    AFTER "\main", fnop
    TAKE_BITS \pair
  .else
    AFTER "\main", urand64 $\pair
  .endif
.endm

.macro HEAD
  .if IN_BYTES == 2
    AFTER "st64 $x, $mworker_base, SAVED_HALVES", f16v2tof32 $x, $x0
  .endif
  .if MAGIC && MODE == MODE_RZ
    WITH KEPT_BITS, f32v2absadd $y, $x, $azeros  // It also makes a NaN quiet.
  .elseif MAGIC
    WITH EXPONENT, and64      $t, $x, $k
    WITH BINADES,  f32v2clamp $t, $t, $k  // Subnormals have the quantum of the lowest binade.
    .if !IS_RANDOM
      WITH MAGIC,  f32v2mul   $t, $t, $k
    .endif
  .else
    WITH EXPONENT, andc64     $t, $k, $x  // The complement of a binade is 2 / binade.
    WITH INVERSES, f32v2clamp $t, $t, $k
  .endif
.endm

// Rounding by magic numbers, for small formats.

// Beside a number whose last place is the quantum, an addition does the rounding.
.macro MAGIC_NEAREST
  .if MODE == MODE_RA
    // A tie moves up by a float or two. What was below one moves down first, and stays below.
    START           f32v2absadd $y, $x, $azeros
    WITH LOW_BITS,  andc64      $y, $y, $k
    WITH ABOVE_ONE, f32v2mul    $y, $y, $k
    THEN            f32v2add    $y, $y, $t
  .else
    START           f32v2absadd $y, $x, $t
  .endif
  THEN f32v2sub $y, $y, $t
.endm

// The mask KEPT_BITS truncates normal numbers. It leaves so few bits that nearly half a subnormal
// quantum can be taken off exactly, and then to round to nearest is to round down.
.macro TRUNCATE_SUBNORMALS
  WITH NEARLY_HALF, f32v2sub $y, $y, $k
  WITH LOW_MAGIC,   f32v2add $y, $y, $k
  THEN              f32v2sub $y, $y, $k
.endm

.macro MAGIC_TOWARDS_ZERO
  START and64 $y, $y, $k
  TRUNCATE_SUBNORMALS
.endm

// Adds noise of up to a quantum, and truncates.
.macro MAGIC_STOCHASTIC
  .if GIVEN_BITS
    START           fnop
    TAKE_BITS y
  .else
    START           urand64     $y
  .endif
  WITH RANDOM_BITS, and64       $y, $y, $k
  THEN              or64        $y, $y, $t
  THEN              f32v2sub    $y, $y, $t
  THEN              f32v2absadd $y, $x, $y
  WITH KEPT_BITS,   and64       $y, $y, $k
  TRUNCATE_SUBNORMALS
.endm

// Rounding by scaling, for any format.

// Leaves k + t in $y and the binade in $t.
.macro DIVIDE
  .if LIFTS
    // Arithmetic would flush a float subnormal, so it is lifted by the smallest normal number.
    START      f32v2cmpeq $y, $x, $azeros
    WITH TINY, and64      $y, $y, $k
    THEN       or64       $x, $x, $y
    AFTER "st64 $y, $mworker_base, SAVED_LIFT", f32v2mul $y, $x, $t
  .else
    START      f32v2mul   $y, $x, $t
  .endif
  WITH EXPONENT,  andc64   $t, $k, $t
  WITH TO_QUANTA, f32v2mul $y, $y, $k
.endm

.macro MULTIPLY main
  WITH FROM_QUANTA, f32v2mul $y, $y, $k
  AFTER "\main",    f32v2mul $y, $y, $t
.endm

// Undoes the lift, after all arithmetic. A NaN loses its payload, as bfloat16's has none.
.macro LOWER
  AFTER "ld64 $t, $mworker_base, SAVED_LIFT", f32v2sub $t, $y, $t
  WITH FRACTION, and64      $y, $y, $k
  THEN           or64       $y, $y, $t
  THEN           f32v2cmpne $t, $y, $y
  WITH PAYLOAD,  and64      $t, $t, $k
  THEN           andc64     $y, $y, $t
.endm

// A tiny input may have been flushed on the way, but must still round away from zero.
.macro KEEP_NONZERO
  .if IEEE
    AFTER "st64 $t, $mworker_base, SAVED_BINADE", or $t0, $x0, 1 << 23
    THEN or $t1, $x1, 1 << 23
    .if MODE == MODE_RU
      WITH TINY,          f32v2cmpgt $t, $t, $k
    .else
      WITH NEGATIVE_TINY, f32v2cmplt $t, $t, $k
    .endif
  .elseif MODE == MODE_RU
    AFTER "st64 $t, $mworker_base, SAVED_BINADE", f32v2cmpgt $t, $x, $azeros
  .else
    AFTER "st64 $t, $mworker_base, SAVED_BINADE", f32v2cmplt $t, $x, $azeros
  .endif
  .if MODE == MODE_RU
    WITH TINY,          and64 $t, $t, $k
  .else
    WITH NEGATIVE_TINY, and64 $t, $t, $k
  .endif
  THEN f32v2add $y, $y, $t
.endm

// With no fraction bits, k is always odd, and it is the exponent that should end up even.
// Where it is even already, a tie moves down by one float.
.macro BREAK_TIES_BY_EXPONENT
  AFTER "st64 $t, $mworker_base, SAVED_BINADE", and $t0, $t0, 1 << 23
  THEN           and        $t1, $t1, 1 << 23
  WITH EVEN,     f32v2cmpeq $t, $t, $k
  WITH EPSILON,  and64      $t, $t, $k
  WITH ONE,      f32v2sub   $t, $k, $t
  THEN           f32v2mul   $y, $y, $t
.endm

.macro DETERMINISTIC
  .equ SAVES_BINADE, 1
  .if (MODE == MODE_RU || MODE == MODE_RD) && !LIFTS
    KEEP_NONZERO
  .elseif MODE == MODE_RN && ANY_PRECISION
    BREAK_TIES_BY_EXPONENT
  .else
    .equ SAVES_BINADE, 0
  .endif
  THEN f32int $y0, $y0, MODE
  THEN f32int $y1, $y1, MODE
  .if SAVES_BINADE
    MULTIPLY "ld64 $t, $mworker_base, SAVED_BINADE"
  .else
    MULTIPLY nop
  .endif
.endm

// Unless h is whole, floor(h) + ceil(h) is the odd number next to 2h. With no fraction bits it is
// the exponent that should end up odd, so where that is even, k is first made even too.
.macro TO_ODD
  // A tiny input may have been flushed on the way, but is still inexact.
  .if IEEE && !LIFTS
    AFTER "st64 $t, $mworker_base, SAVED_BINADE", fnop
    WITH FRACTION, and64       $t, $x, $k
    WITH ONE,      or64        $t, $t, $k
    THEN           f32v2sub    $t, $t, $k
    THEN           f32v2absadd $t, $t, $x
    THEN           f32v2cmpne  $t, $t, $azeros
  .else
    AFTER "st64 $t, $mworker_base, SAVED_BINADE", f32v2cmpne $t, $x, $azeros
  .endif
  WITH NEGLIGIBLE, and64       $t, $t, $k
  THEN             f32v2absadd $y, $y, $t
  .if ANY_PRECISION
    AFTER "ld64 $t, $mworker_base, SAVED_BINADE", and $t0, $t0, 1 << 23
    THEN       and        $t1, $t1, 1 << 23
    WITH EVEN, f32v2cmpeq $t, $t, $k
    WITH ONE,  and64      $t, $t, $k
    THEN       f32v2sub   $y, $y, $t
  .endif
  THEN or       $k0, $azero, 0x3F000000  // 0.5
  THEN f32v2mul $y, $k0:B, $y
  THEN f32int   $k0, $y0, MODE_RU
  THEN f32int   $k1, $y1, MODE_RU
  THEN f32int   $y0, $y0, MODE_RD
  THEN f32int   $y1, $y1, MODE_RD
  THEN f32v2add $y, $y, $k
  .if ANY_PRECISION
    THEN f32v2add $y, $y, $t
  .endif
  MULTIPLY "ld64 $t, $mworker_base, SAVED_BINADE"
.endm

// The random bits become the low end of a float's fraction, which leaves R / 2^n in $x.
.macro RANDOM_FRACTION main
  DRAW x, "\main"
  WITH RANDOM_BITS,  and64    $x, $x, $k
  WITH RANDOM_MAGIC, or64     $x, $x, $k
  THEN               f32v2sub $x, $x, $k
.endm

// Up to 10 fraction bits, k + t + R / 2^n is near enough to exact that its floor is right.
.macro ADD_AND_TRUNCATE
  RANDOM_FRACTION "st64 $x, $mworker_base, SAVED_X"
  THEN f32v2absadd $y, $y, $x
  THEN f32int      $y0, $y0, MODE_RZ
  AFTER "ld64 $x, $mworker_base, SAVED_X", f32int $y1, $y1, MODE_RZ
  MULTIPLY nop
.endm

// Each way to decide takes t in $y, may use $x, and leaves a mask of the lanes that go up.
.macro DECIDE_BY_ALL_BITS
  RANDOM_FRACTION nop
  THEN      f32v2add   $y, $y, $x
  WITH ONE, f32v2cmpge $y, $y, $k
.endm

.macro DECIDE_BY_FEW_BITS
  DRAW x
  USING bits,  and64    $x, $x, $k
  USING magic, or64     $x, $x, $k
  .if SCHEME == SCHEME_NEAREST_EVEN
    THEN       f32v2add $y, $y, $k
    THEN       f32v2sub $y, $y, $k
  .endif
  USING limit, f32v2sub $x, $k, $x  // 1 - R / 2^n, which unlike t + R / 2^n is exact.
  .if SCHEME == SCHEME_HALF_STEP
    USING halfStep, f32v2sub $x, $x, $k
  .endif
  THEN f32v2cmpge $y, $y, $x
.endm

.macro SPLIT_AND_DECIDE
  WITH SIGN, andc64 $y, $y, $k
  AFTER "st64 $t, $mworker_base, SAVED_BINADE", f32int $t0, $y0, MODE_RZ
  AFTER "st64 $x, $mworker_base, SAVED_X",      f32int $t1, $y1, MODE_RZ
  THEN f32v2sub $y, $y, $t
  .if MODE == MODE_SR
    DECIDE_BY_ALL_BITS
  .elseif NOISE == NOISE_NONE
    DECIDE_BY_FEW_BITS
  .else
    DECIDE_BY_NOISE
  .endif
  WITH ONE, and64 $y, $y, $k
  AFTER "ld64 $x, $mworker_base, SAVED_X", f32v2add $y, $y, $t
  MULTIPLY "ld64 $t, $mworker_base, SAVED_BINADE"
.endm

// Overflow. Each form leaves a magnitude in $y. A mask of ones is a NaN, and can be added as one.

.macro MAGNITUDE
  .if IS_SIGNED
    WITH SIGN, andc64 $y, $y, $k
  .endif
.endm

.macro FIND_INPUTS_BEYOND bounds
  WITH \bounds, f32v2clamp $t, $x, $k
  THEN          f32v2cmpne $t, $t, $x
.endm

.macro SATURATE
  WITH RANGE, f32v2clamp $y, $y, $k
  .if IEEE || !INFINITIES
    MAGNITUDE
    .exitm
  .elseif VARIES
    FIND_INPUTS_BEYOND ORDINARY
    WITH EXPONENT, and64      $t, $t, $k
  .else
    WITH FINITE,   f32v2clamp $t, $x, $k
    THEN           f32v2sub   $t, $x, $t
  .endif
  THEN f32v2absadd $y, $y, $t  // Adds back the infinities.
.endm

.macro OVERFLOW_TO_NAN
  FIND_INPUTS_BEYOND ORDINARY
  MAGNITUDE
  WITH LARGEST, f32v2cmpgt $k, $y, $k
  THEN          andc64     $k, $k, $t
  THEN          f32v2add   $y, $y, $k
.endm

// A finite input that is rounded towards zero stops at the largest value.
.macro OVERFLOW_AS_IEEE
  .if IS_DIRECTED
    .if MODE == MODE_RU
      WITH RANGE_UP,   f32v2clamp $y, $y, $k
    .elseif MODE == MODE_RD
      WITH RANGE_DOWN, f32v2clamp $y, $y, $k
    .else
      WITH RANGE,      f32v2clamp $y, $y, $k
    .endif
    FIND_INPUTS_BEYOND FINITE
    MAGNITUDE
    WITH LARGEST, f32v2cmpgt $k, $y, $k
    THEN          or64       $t, $t, $k
  .else
    MAGNITUDE
    WITH LARGEST, f32v2cmpgt $t, $y, $k
  .endif
  WITH OVERFLOW, and64    $t, $t, $k
  THEN           f32v2add $y, $y, $t
.endm

// Sign. What is too small for the format, or a zero that may not be negative, becomes +0.
.macro RESTORE_SIGN
  .if IN_BYTES == 2  // Widening lost the sign of a NaN.
    AFTER "ld32 $x1, $mworker_base, 2 * SAVED_HALVES", sort4x16lo $x0, $azero, $x1
    THEN sort4x16hi $x1, $azero, $x1
  .endif
  .if !FLUSHES
    WITH SIGN, and64 $t, $x, $k
    SIGN_RESULT FETCH
    .exitm
  .endif
  WITH FLUSHED, f32v2cmplt $t, $y, $k
  WITH SIGN,    and64      $x, $x, $k
  .if OUT_BYTES == 4
    THEN         or64   $y, $y, $x
    AFTER FETCH, andc64 $y, $y, $t
  .else
    THEN         andc64 $y, $y, $t
    THEN         andc64 $t, $x, $t
    SIGN_RESULT FETCH
  .endif
.endm

.macro BODY
  .if MAGIC && IS_RANDOM
    MAGIC_STOCHASTIC
  .elseif MAGIC && MODE == MODE_RZ
    MAGIC_TOWARDS_ZERO
  .elseif MAGIC
    MAGIC_NEAREST
  .else
    DIVIDE
    .if MODE == MODE_RO
      TO_ODD
    .elseif !IS_RANDOM
      DETERMINISTIC
    .elseif MODE == MODE_SR && !ANY_PRECISION
      ADD_AND_TRUNCATE
    .else
      SPLIT_AND_DECIDE
    .endif
  .endif

  .if SATURATES
    SATURATE
  .elseif IEEE
    OVERFLOW_AS_IEEE
  .else
    OVERFLOW_TO_NAN
  .endif

  .if LIFTS
    LOWER
  .endif
  RESTORE_SIGN
.endm
