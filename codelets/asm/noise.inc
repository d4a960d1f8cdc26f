// For rounding.inc: rounding by noise of a chosen density. Each source leaves a standard variate in
// $x, and keeps $y and $t.

.macro AFFINE field
  USING \field, f32v2mul $x, $k0:B, $x
  THEN          f32v2add $x, $k1:B, $x
.endm

.macro SYMMETRIC_UNIFORM
  THEN urand64       $x
  THEN f32v2sufromui $x, $x
.endm

// Narrowing the range of the uniform truncates the density that is made from it.
.macro WINDOWED_UNIFORM
  SYMMETRIC_UNIFORM
  AFFINE spread
  USING window, f32v2clamp $x, $x, $k
.endm

// -sgn(v) ln(1 - 2|v|)
.macro LAPLACE
  WINDOWED_UNIFORM
  AFTER "st64 $x, $mworker_base, SAVED_NOISE", f32v2absadd $x, $x, $x
  WITH ONE,  f32v2sub $x, $k, $x
  THEN       f32ln    $x0, $x0
  THEN       f32ln    $x1, $x1
  WITH SIGN, andc64   $x, $x, $k
  AFTER "ld64 $k, $mworker_base, SAVED_NOISE", and $k0, $k0, 1 << 31
  THEN       and      $k1, $k1, 1 << 31
  THEN       or64     $x, $x, $k
.endm

// ln(u / (1 - u))
.macro LOGISTIC
  WINDOWED_UNIFORM
  WITH ONE, f32v2sub $k, $k, $x
  THEN      f32div   $x0, $x0, $k0
  THEN      f32div   $x1, $x1, $k1
  THEN      f32ln    $x0, $x0
  THEN      f32ln    $x1, $x1
.endm

// If REJECTS, it is drawn until each lane has had a value in the window, and keeps its first.
.macro GAUSSIAN
  THEN f32v2grand $x
  .if REJECTS
    END st64 $y, $mworker_base, SAVED_NOISE
70: ld64       $k, $mvertex_base, FIELD_window / 8
    f32v2clamp $k, $x, $k
    f32v2cmpeq $k, $k, $x
    and        $y0, $k0, $k1
    { atom     $m6, $y0; and64 $x, $x, $k }
    brnz       $m6, 71f
    f32v2grand $y
    andc64     $y, $y, $k
    or64       $x, $x, $y
    bri        70b
71: ld64       $y, $mworker_base, SAVED_NOISE
    START fnop
  .endif
.endm

// Goes up when t + floor(h 2^n) / 2^n >= 1. A negligible t never does, so exact values stay put.
.macro DECIDE_BY_NOISE
  .if NOISE == NOISE_BERNOULLI
    WITH NEGLIGIBLE, f32v2cmpge $y, $y, $k
    USING threshold, f32v2rmask $y, $y, $k0
    .exitm
  .elseif NOISE == NOISE_UNIFORM
    SYMMETRIC_UNIFORM
  .elseif NOISE == NOISE_LAPLACE
    LAPLACE
  .elseif NOISE == NOISE_LOGISTIC
    LOGISTIC
  .else
    GAUSSIAN
  .endif
  .if NOISE == NOISE_LOGIT_NORMAL
    AFFINE spread
    THEN f32sigm $x0, $x0
    THEN f32sigm $x1, $x1
  .endif
  AFFINE scaling  // h 2^n
  USING bounds,    f32v2clamp $x, $x, $k
  THEN             f32int     $x0, $x0, MODE_RD
  THEN             f32int     $x1, $x1, MODE_RD
  AFFINE complement
  WITH NEGLIGIBLE, f32v2max   $x, $x, $k
  THEN             f32v2cmpge $y, $y, $x
.endm
