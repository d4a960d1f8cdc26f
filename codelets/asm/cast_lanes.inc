// The pieces that cast.S makes each pair of types from. They use its symbols and register names.

// ---- Integers, one lane at a time in $value

// The load that suits a source element; `mode` is blank or "step".
.macro LOAD_ELEMENT mode, signed, operands:vararg
.if SOURCE_BYTES == 4
  ld32\mode  \operands
.elseif SOURCE_BYTES == 2 && \signed
  lds16\mode \operands
.elseif SOURCE_BYTES == 2
  ldz16\mode \operands
.elseif \signed
  lds8\mode  \operands
.else
  ldz8\mode  \operands
.endif
.endm

// After the last lane, the pointer skips the other workers' grains.
.macro LOAD_LANE lane, signed
  LOAD_ELEMENT step, \signed, $value, $mzero, $source+=, 1 + \lane / 3 * LANES * (CTXT_WORKERS - 1)
.endm

// Narrow elements collect in $packed until they fill a word.
.macro STORE_LANE lane, pointer, bytes
  .set STEP, 1 + \lane / 3 * \bytes * (CTXT_WORKERS - 1)
.if \bytes == 8
  st32step $value, $mzero, \pointer+=, 1
  .if SOURCE_SIGNED
  shrs     $value, $value, 31
  st32step $value, $mzero, \pointer+=, STEP
  .else
  st32step $mzero, $mzero, \pointer+=, STEP
  .endif
.elseif \bytes == 4
  st32step $value, $mzero, \pointer+=, STEP
.else
  .if \bytes == 2
  roll16   $packed, $packed, $value
  .else
  roll8r   $packed, $packed, $value
  .endif
  .if (\lane + 1) * \bytes % 4 == 0
  st32step $packed, $mzero, \pointer+=, STEP
  .endif
.endif
.endm

// A real is tested by its bits, since comparing a NaN would raise an exception.
.macro TO_BOOL
.if SOURCE_REAL && SOURCE_BYTES == 2
  shl    $value, $value, 17
.elseif SOURCE_REAL
  shl    $value, $value, 1
  shr    $value, $value, FLOAT_FRACTION + 1  // A subnormal counts as zero.
.endif
  cmpne  $value, $value, $mzero
.endm

// ---- From the source to $floats

.macro PREPARE_TO_DECODE
  QUARTER_FORMAT FIELD_sourceMetadata, $t1, $t2
  st32   $t2, $mworker_base, DECODER
  add    $t2, $t1, -1
  shl    $t2, $t2, FLOAT_FRACTION
  st32   $t2, $mworker_base, DECODER + 1
  shl    $t1, $t1, FLOAT_FRACTION
  or     $t1, $t1, FLOAT_SIGN
  st32   $t1, $mworker_base, DECODER + 2     // Minus the smallest normal number.
.endm

// Reads every code as a normal number y. With N the smallest of those, a subnormal code means
// 2y - N, and that is less than y exactly when the code is subnormal.
.macro DECODE_QUARTERS
  .alias extraBits, $t2
  .alias rebias,    $t3
  ld32   $extraBits, $mworker_base, DECODER
  ld32   $rebias, $mworker_base, DECODER + 1
  .irp lane, 0, 1, 2, 3
  LOAD_LANE \lane, 1
  and    $t0, $value, 0x7F
  shl    $t0, $t0, $extraBits
  add    $t0, $t0, $rebias
  cmpeq  $t1, $value, -QUARTER_NAN
  movnz  $t0, $t1, $value                    // With its sign extended, that code is a float NaN too.
  movnz  $value, $t1, $mzero
  st32   $t0, $mworker_base, LANE_WORDS + \lane
  st32   $value, $mworker_base, LANE_SIGNS + \lane
  .endr
  .irp pair, 0, 1
  ld64     $ap\pair, $mworker_base, LANE_WORDS / 2 + \pair
  ld32     $a6, $mworker_base, DECODER + 2
  f32v2add $temps, $a6:B, $ap\pair
  f32v2add $temps, $temps, $ap\pair
  { ld64   $temps, $mworker_base, LANE_SIGNS / 2 + \pair; f32v2min $ap\pair, $ap\pair, $temps }
  and      $a6, $a6, FLOAT_SIGN
  and      $a7, $a7, FLOAT_SIGN
  or64     $ap\pair, $ap\pair, $temps
  .endr
.endm

.macro LOAD_FLOATS
.if FROM_QUARTER
  DECODE_QUARTERS
.elseif SOURCE_REAL && SOURCE_BYTES == 2
  ld64step   $a2:3, $mzero, $source+=, CTXT_WORKERS
  f16v2tof32 $a0:1, $a2
  f16v2tof32 $a2:3, $a3
.elseif SOURCE_BYTES == 4
  ld64step   $a0:1, $mzero, $source+=, 1
  ld64step   $a2:3, $mzero, $source+=, 2 * CTXT_WORKERS - 1
.else
  .irp lane, 0, 1, 2, 3
  LOAD_LANE \lane, SOURCE_SIGNED
  st32       $value, $mworker_base, LANE_WORDS + \lane
  .endr
  ld64       $a0:1, $mworker_base, LANE_WORDS / 2
  ld64       $a2:3, $mworker_base, LANE_WORDS / 2 + 1
.endif
.if !SOURCE_REAL
  .irp lane, 0, 1, 2, 3
    .if SOURCE_BYTES == 4 && !SOURCE_SIGNED
  f32fromui32 $a\lane, $a\lane
    .else
  f32fromi32  $a\lane, $a\lane
    .endif
  .endr
.endif
.endm

// ---- From $floats to the result

// $bounds are the lowest integer of the result's type, and the last float that truncates into it.
.macro PREPARE_TO_TRUNCATE
  .equ MAGNITUDE_BITS, 8 * RESULT_BYTES - RESULT_SIGNED
  .equ POWER_OF_TWO,   (127 + MAGNITUDE_BITS) << FLOAT_FRACTION
  ldconst $a4, RESULT_SIGNED * (FLOAT_SIGN + POWER_OF_TWO)
  ldconst $a5, POWER_OF_TWO - 1
.endm

// The conversion instructions round to nearest and do not saturate, so all that comes first.
.macro TRUNCATE_PAIR first, second
  f32v2cmpeq $temps, $a\first:\second, $a\first:\second
  and64      $a\first:\second, $a\first:\second, $temps  // NaN becomes zero.
.if RESULT_BYTES == 4
  f32v2cmplt $temps, $a5:B, $a\first:\second
.endif
  f32v2clamp $a\first:\second, $a\first:\second, $bounds
  TRUNCATE_LANE $a\first, $a6
  TRUNCATE_LANE $a\second, $a7
.if RESULT_BYTES == 4
  or64       $a\first:\second, $a\first:\second, $temps
.endif
.endm

// No float is the largest 32-bit integer. Where the value was too large, `over` has the missing bits.
.macro TRUNCATE_LANE float, over
  f32int     \float, \float, 3
.if RESULT_BYTES == 4 && !RESULT_SIGNED
  f32toui32  \float, \float
.else
  f32toi32   \float, \float
.endif
.if RESULT_BYTES == 4 && RESULT_SIGNED
  andc       \over, \over, FLOAT_SIGN
.endif
.endm

.macro STORE_FLOATS
.if !RESULT_REAL
  TRUNCATE_PAIR 0, 1
  TRUNCATE_PAIR 2, 3
.endif
.if RESULT_BYTES == 4
  st64step   $a0:1, $mzero, $result+=, 1
  st64step   $a2:3, $mzero, $result+=, 2 * CTXT_WORKERS - 1
.elseif RESULT_REAL && RESULT_BYTES == 2
  f32v4tof16 $temps, $floats
  st64step   $temps, $mzero, $result+=, CTXT_WORKERS
.else
  .irp lane, 0, 1, 2, 3
  atom       $value, $a\lane
    .if TO_QUARTER
  ENCODE_QUARTER $value
    .endif
  STORE_LANE \lane, $result, RESULT_BYTES
  .endr
.endif
.endm
