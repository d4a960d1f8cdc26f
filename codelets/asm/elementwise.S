// The elementwise operations: result = f(x), f(x, y), f(x, low, high) or f(condition, x, y).
//
// One of the symbols in OPERATE is defined. ELEMENT_BYTES is the size of the type, and with REAL
// it is worked on in the $a registers. The OPERANDS pointers follow that to the result. Bit n of
// SCALARS marks operand n as a single element, which stays in its register. With VECTORS a grain is
// 8 bytes, and otherwise a word.

.include "grains.inc"

.equ GRAIN_BYTES, 4 << VECTORS
.equ ROUND_BYTES, GRAIN_BYTES * CTXT_WORKERS
.equ TENSORS,     ((1 << OPERANDS) - 1) & ~SCALARS
.equ FIELD_operands, FIELD_result + 4
.equ FIRST_TENSOR, TENSORS & -TENSORS

.alias pointer0, $m3
.alias pointer1, $m4
.alias pointer2, $m5
.alias result,   $m6

// $grainN holds operand n, and $wordN is the first register of that.
.if REAL
  .alias word0,  $a0
  .alias word1,  $a2
  .alias word2,  $a3                  // Beside the other bound, as f32clamp wants it.
  .alias answer, $a4
.else
  .alias word0,  $m7
  .alias word1,  $m8
  .alias word2,  $m9
  .alias answer, $m10
.endif
.if VECTORS
  .alias grain0,  $a0:1
  .alias grain1,  $a2:3
  .alias second0, $a1
  .alias second1, $a3
  .alias answer,  $a4:5
  .alias index,   $m7
  .alias paced,   $m8:9
  .alias strides, $m10
.else
  .irp n, 0, 1, 2
  .alias grain\n, $word\n
  .endr
.endif

// ---- The operations. Each leaves a grain in $answer, and then lets `load` overwrite an operand.

.macro ARITHMETIC operation, load
.if REAL
  { \load; VECTOR \operation, $answer, $grain0, $grain1 }
.else
  { \operation $answer, $grain0, $grain1; fnop }
  { \load; fnop }
.endif
.endm

// A lane is all zeros for false.
.macro COMPARE ofReals, ofIntegers, load
.if REAL
  ARITHMETIC \ofReals, "\load"
.else
  ARITHMETIC \ofIntegers, "\load"
.endif
.endm

.macro FUNCTION name, load
.if ELEMENT_BYTES == 2
  { nop;   f16v2\name $a4, $a0 }
  { \load; f16v2\name $a5, $a1 }
.else
  { nop;   f32\name $a4, $a0 }
  { \load; f32\name $a5, $a1 }
.endif
.endm

// No instruction takes the root of halves, or divides them, so they go by way of floats.
.macro SQRT load
.if ELEMENT_BYTES == 2
  { nop;   f16v2tof32 $a4:5, $a0 }
  { nop;   f16v2tof32 $a6:7, $a1 }
  .irp n, 4, 5, 6, 7
  { nop;   f32sqrt $a\n, $a\n }
  .endr
  { \load; f32v4tof16 $answer, $a4:7 }
.else
  FUNCTION sqrt, "\load"
.endif
.endm

.macro DIVIDE load
.if ELEMENT_BYTES == 2
  { nop;   f16v2tof32 $a4:5, $a0 }
  { nop;   f16v2tof32 $a6:7, $a2 }
  { nop;   f32div $a4, $a4, $a6 }
  { nop;   f32div $a5, $a5, $a7 }
  { nop;   f16v2tof32 $a6:7, $a1 }
  .if SCALARS & 0b10                  // The last two divisors take the place of a tensor operand.
  DIVIDE_LAST_PAIR 0
  .else
  DIVIDE_LAST_PAIR 1
  .endif
  { \load; f32v4tof16 $answer, $a4:7 }
.else
  { nop;   f32div $a4, $a0, $a2 }
  { \load; f32div $a5, $a1, $a3 }
.endif
.endm

.macro DIVIDE_LAST_PAIR n
  { nop; f16v2tof32 $grain\n, $a3 }
  { nop; f32div $a6, $a6, $word\n }
  { nop; f32div $a7, $a7, $second\n }
.endm

// Long division of the magnitudes. Nothing is above a divisor of 0 less one, so that gives 0.
.macro QUOTIENT load
  .alias rest,    $m5
  .alias divisor, $m9
  .alias below,   $m0
  .alias bit,     $m11
  { sub    $rest, $mzero, $grain0;       fnop }
  { max    $rest, $rest, $grain0;        fnop }  // `abs` would give 0 for -2^31.
  { sub    $divisor, $mzero, $grain1;    fnop }
  { max    $divisor, $divisor, $grain1;  fnop }
  { add    $below, $divisor, -1;         fnop }
  { setzi  $answer, 0;                   fnop }
  .set place, 32
  .rept 32
  .set place, place - 1
  { shr    $bit, $rest, place;           fnop }
  { cmpult $bit, $below, $bit;           fnop }
  { shl    $bit, $bit, place;            fnop }
  { or     $answer, $answer, $bit;       fnop }
  { mul    $bit, $bit, $divisor;         fnop }
  { sub    $rest, $rest, $bit;           fnop }
  .endr
  { xor    $bit, $grain0, $grain1;       fnop }
  { shrs   $bit, $bit, 31;               fnop }
  { xor    $answer, $answer, $bit;       fnop }
  { sub    $answer, $answer, $bit;       fnop }
  { \load; fnop }
.endm

// The instructions prefer a number to a NaN. So a NaN in one operand first makes one of the other.
.macro EXTREME operation, load
.if REAL
  { nop;   VECTOR cmpne, $a4:5, $grain1, $grain1 }
  { nop;   VECTOR cmpne, $a6:7, $grain0, $grain0 }
  { nop;   or64 $a4:5, $a4:5, $grain0 }
  { nop;   or64 $a6:7, $a6:7, $grain1 }
  { \load; VECTOR \operation, $answer, $a4:5, $a6:7 }
.else
  ARITHMETIC \operation, "\load"
.endif
.endm

// $a2:3 holds the sign bits. The $a registers have no exclusive or.
.macro NEGATE load
.if REAL
  { nop;   andc64 $a4:5, $a2:3, $grain0 }
  { nop;   andc64 $a6:7, $grain0, $a2:3 }
  { \load; or64   $answer, $a4:5, $a6:7 }
.else
  { sub    $answer, $mzero, $grain0; fnop }
  { \load; fnop }
.endif
.endm

// For reals it is a clamp between zero and infinity, which keeps a NaN.
.macro RELU load
.if REAL
  CLAMP "\load"
.else
  { max    $answer, $grain0, $mzero; fnop }
  { \load; fnop }
.endif
.endm

// The condition is an integer, 0 or 1, as wide as the other operands.
.macro WHERE load
.if REAL
  { nop;   f16v2cmpeq $a5, $grain0, $azero }
  { nop;   and  $a4, $grain2, $a5 }
  { nop;   andc $a5, $grain1, $a5 }
  { \load; or   $answer, $a4, $a5 }
.else
  { mov    $answer, $grain2;          fnop }
  { movnz  $answer, $grain0, $grain1; fnop }
  { \load; fnop }
.endif
.endm

// The instructions take one pair of bounds for all their lanes.
.macro CLAMP load
.if !REAL
  { max    $answer, $grain0, $grain1; fnop }
  { cmpslt $m11, $grain2, $grain0;    fnop }
  { movnz  $answer, $m11, $grain2;    fnop }
  { \load; fnop }
.elseif VECTORS && ELEMENT_BYTES == 2
  { \load; f16v4clamp $answer, $grain0, $a2 }
.elseif VECTORS
  { \load; f32v2clamp $answer, $grain0, $a2:3 }
.elseif ELEMENT_BYTES == 4
  { \load; f32clamp $answer, $grain0, $a2:3 }
.else
  { nop;   sort4x16lo $a4, $grain1, $grain2 }
  { nop;   sort4x16hi $a5, $grain1, $grain2 }
  { nop;   f16v2clamp $a4, $grain0, $a4 }
  { nop;   f16v2clamp $a5, $grain0, $a5 }
  { \load; sort4x16hi $answer, $a4:BL, $a5 }
.endif
.endm

.macro OPERATE load:vararg
.ifdef Add
  ARITHMETIC add, "\load"
.endif
.ifdef Subtract
  ARITHMETIC sub, "\load"
.endif
.ifdef Multiply
  ARITHMETIC mul, "\load"
.endif
.ifdef Divide
  DIVIDE "\load"
.endif
.ifdef Quotient
  QUOTIENT "\load"
.endif
.ifdef Maximum
  EXTREME max, "\load"
.endif
.ifdef Minimum
  EXTREME min, "\load"
.endif
.ifdef Less
  COMPARE cmplt, cmpslt, "\load"
.endif
.ifdef Equal
  COMPARE cmpeq, cmpeq, "\load"
.endif
.ifdef Negate
  NEGATE "\load"
.endif
.ifdef Relu
  RELU "\load"
.endif
.ifdef Exp
  FUNCTION exp, "\load"
.endif
.ifdef Log
  FUNCTION ln, "\load"
.endif
.ifdef Sqrt
  SQRT "\load"
.endif
.ifdef Sigmoid
  FUNCTION sigm, "\load"
.endif
.ifdef Tanh
  FUNCTION tanh, "\load"
.endif
.ifdef Clamp
  CLAMP "\load"
.endif
.ifdef Where
  WHERE "\load"
.endif
.endm

// What an operation of one real keeps in $a2:3.
.macro SET_CONSTANTS
.ifdef Negate
  or     $a2, $azero, 0x80000000
  .if ELEMENT_BYTES == 2
  sort4x16hi $a2, $a2, $a2
  .endif
  mov    $a3, $a2
.endif
.ifdef Relu
  .if ELEMENT_BYTES == 2
  or     $a2, $azero, 0x7C000000
  .else
  zero   $a2
  or     $a3, $azero, 0x7F800000
  .endif
.endif
.endm

// ---- Moving the data

// Runs `action n` for each operand whose bit is set.
.macro FOR_OPERANDS bits, action
  .irp n, 0, 1, 2
    .if ((\bits) >> \n) & 1
  \action \n
    .endif
  .endr
.endm

.macro GRAIN_ACCESS kind, mode, operands:vararg
.if VECTORS
  \kind\()64\mode \operands
.else
  \kind\()32\mode \operands
.endif
.endm

.macro LOAD_SCALAR n
  ld32   $pointer\n, $mvertex_base, FIELD_operands / 4 + \n
.if ELEMENT_BYTES == 2
  ldb16  $word\n, $pointer\n, 0
.else
  ld32   $word\n, $pointer\n, 0
.endif
.if VECTORS && OPERANDS == 2
  mov    $second\n, $word\n
.elseif VECTORS && ELEMENT_BYTES == 2 && \n == 2
  sort4x16lo $word1, $word1, $word2     // Both bounds in one register.
.endif
.endm

.macro LOAD_FIRST n
  ld32   $pointer\n, $mvertex_base, FIELD_operands / 4 + \n
  GRAIN_ACCESS ld, , $grain\n, $pointer\n, $offset, 0
.endm

.macro LOAD_NEXT n
  GRAIN_ACCESS ld, , $grain\n, $pointer\n, $offset, CTXT_WORKERS
.endm

.macro OPERATE_AND_LOAD_NEXT n
  OPERATE LOAD_NEXT \n
.endm

.macro ONLY_LOAD_NEXT n
  { LOAD_NEXT \n; fnop }
.endm

.macro START
  FIND_SHARE
  ld32   $result, $mvertex_base, FIELD_result / 4
.if REAL
  SET_CONSTANTS
.endif
  FOR_OPERANDS SCALARS, LOAD_SCALAR
  FOR_OPERANDS TENSORS, LOAD_FIRST
.endm

// Makes $paced load operand n's next grain, and store this grain's answer.
.macro PACE n
  add    $index, $pointer\n, $offset
  add    $index, $index, ROUND_BYTES
  add    $strides, $result, $offset
  tapack $paced, $index, $mzero, $strides
  setzi  $strides, CTXT_WORKERS
.endm

.macro TWO_SLOT_LOOP
  PACE 1
  add    $pointer0, $pointer0, ROUND_BYTES
  FOR_EACH_GRAIN
  OPERATE ld64step $grain0, $pointer0, $offset+=, CTXT_WORKERS
  { ldst64pace $grain1, $answer, $paced+=, $strides, 0b0101; fnop }
  NEXT_GRAIN
.endm

// Answers are stored a pass late. The first grain is taken out of the loop, so that what lies past
// the end of the operand is loaded but never used.
.macro ONE_SLOT_LOOP n
  shl    $m11, $share, 32 - SHARE_LEFTOVER_SHIFT
  brz    $m11, .Lleftover
  add    $share, $share, -1
  OPERATE_AND_LOAD_NEXT \n
  add    $pointer\n, $pointer\n, ROUND_BYTES
  PACE \n
  FOR_EACH_GRAIN
  OPERATE ldst64pace $grain\n, $answer, $paced+=, $strides, 0b0101
  NEXT_GRAIN
  shr    $m11, $m11, 32 - SHARE_LEFTOVER_SHIFT
  mul    $m11, $m11, ROUND_BYTES
  add    $offset, $offset, $m11
  add    $offset, $offset, -ROUND_BYTES
  st64step $answer, $result, $offset+=, CTXT_WORKERS
.endm

// What was read from beyond the operand must raise no exception. Zero would, times infinity; but a
// half infinity raises it whatever the other operand is. Where zero raises one by itself, as in a
// division, the first lane stands in for the unused ones.
.macro PAD_LEFTOVER n
.if ELEMENT_BYTES == 4
  mov        $second\n, $word\n
.elseif VECTORS
  CLEAR_UNUSED_LANES $grain\n, $second\n
  .if ZERO_RAISES
  sort4x16lo $a4, $word\n, $word\n
  mov        $a5, $a4
  andc64     $a4:5, $a4:5, $a6:7
  or64       $grain\n, $grain\n, $a4:5
  .endif
.else
  sort4x16lo $word\n, $word\n, $word\n
.endif
.endm

.worker
.align 8
.if PACED
apart:                // The last tensor operand and the result are in different memory elements.
  START
  .if TENSORS == 0b11
  TWO_SLOT_LOOP
  .else
  FOR_OPERANDS TENSORS, ONE_SLOT_LOOP
  .endif
  bri    .Lleftover
.endif

anywhere:
  START
  FOR_EACH_GRAIN
  FOR_OPERANDS FIRST_TENSOR, OPERATE_AND_LOAD_NEXT
  FOR_OPERANDS TENSORS - FIRST_TENSOR, ONLY_LOAD_NEXT
  { GRAIN_ACCESS st, step, $answer, $result, $offset+=, CTXT_WORKERS; fnop }
  NEXT_GRAIN

.Lleftover:
.if GRAIN_BYTES > ELEMENT_BYTES
  EXIT_UNLESS_LEFTOVER
  FOR_OPERANDS TENSORS, PAD_LEFTOVER
  OPERATE nop
  STORE_LEFTOVER $a4, $a5, $result
.endif
  exitz  $mzero
