// Shared by the kernels that round to a float format, pack it and unpack it.
//
// They need more constants than there are aux registers, so the main pipe loads each into $k one
// slot before its use. A line below is one slot: an aux instruction, and the main instruction that
// must come just before it. That is the partner of the previous line, so each line closes one
// bundle and leaves the next open. Stages can then be strung together without losing a slot.

.include "grains.inc"

.equ GRAIN_BYTES, GRAIN * OUT_BYTES

.alias in,         $m3
.alias out,        $m4
.alias parameters, $m5

.alias x, $a0:1  // The input.
.alias y, $a2:3  // The result.
.alias t, $a4:5
.alias k, $a6:7
.alias x0, $a0; .alias y0, $a2; .alias t0, $a4; .alias k0, $a6
.alias x1, $a1; .alias y1, $a3; .alias t1, $a5; .alias k1, $a7

.macro START aux:vararg  // The first line.
  { \aux
.endm

.macro END main:vararg  // Follows the last.
  \main }
.endm

.macro AFTER main, aux:vararg
  \main }
  { \aux
.endm

.macro THEN aux:vararg
  nop }
  { \aux
.endm

.macro WITH parameter, aux:vararg  // $k is a pair from the parameter tensor.
  ld64 $k, $parameters, PARAMETER_\parameter }
  { \aux
.endm

.macro USING field, aux:vararg  // $k is a pair from the vertex's state.
  ld64 $k, $mvertex_base, FIELD_\field / 8 }
  { \aux
.endm

.macro FIELD register, name, word=0
  ld32 \register, $mvertex_base, FIELD_\name / 4 + \word
.endm

// Traps and the tile's own stochastic rounding go off until the worker exits.
.macro ENTRY
.worker
.align 8
entry:
  FIND_SHARE "uput $FP_CTL, $azero"
  ld32 $in, $mvertex_base, FIELD_in / 4
  mul  $out, $worker, GRAIN * IN_BYTES
  add  $in, $in, $out
  ld32 $out, $mvertex_base, FIELD_out / 4
  ld32 $parameters, $mvertex_base, FIELD_parameters / 4
.endm

// Joins magnitudes in $y and signs in $t into the result. $x is free once `main` has run.
.macro SIGN_RESULT main
  .if OUT_BYTES == 4
    AFTER "\main", or64 $y, $y, $t
  .else
    AFTER "\main", sort4x16hi $t0, $t0, $t1
    .if INFINITIES
      // Narrowing makes a NaN of an infinity: clear the fraction again.
      WITH EXPONENT,      f32v2cmpeq $k, $y, $k
      THEN                sort4x16hi $t1, $k0, $k1
      THEN                f32v2tof16 $y0, $y
      WITH HALF_FRACTION, and        $t1, $t1, $k0
      THEN                andc       $y0, $y0, $t1
    .else
      THEN                f32v2tof16 $y0, $y
    .endif
    THEN or $y0, $y0, $t0
  .endif
.endm

.macro END_BY_STORING_RESULT
  .if GRAIN_BYTES == 8
    END st64step $y, $out, $offset+=, CTXT_WORKERS
  .else
    END st32step $y0, $out, $offset+=, CTXT_WORKERS
  .endif
.endm

// Stores the leftover's elements from the low end of a main register, and exits.
.macro EXIT_WITH_LEFTOVER word
  mul   $leftover, $leftover, 8 * OUT_BYTES
  add   $share, $mzero, -1
  shl   $share, $share, $leftover  // The bits to keep.
  ld32  $leftover, $out, $offset, 0
  and   $leftover, $leftover, $share
  andc  \word, \word, $share
  or    \word, \word, $leftover
  st32  \word, $out, $offset, 0
  exitz $mzero
.endm

// A loop over HEAD and BODY, which the kernel defines. HEAD leaves $y alone until its last line, so
// it can run a grain ahead, and the store of $y costs no slot of its own.
.macro RESULT_LOOP branches=0
  HEAD
  END nop
  .if \branches
    shl     $passes, $share, 32 - SHARE_LEFTOVER_SHIFT
    shr     $passes, $passes, 32 - SHARE_LEFTOVER_SHIFT
    bri     81f
    .align 8
80: BODY
    HEAD
    END_BY_STORING_RESULT
81: brnzdec $passes, 80b
  .else
    FOR_EACH_GRAIN
    BODY
    HEAD
    END_BY_STORING_RESULT
    NEXT_GRAIN
  .endif

  EXIT_UNLESS_LEFTOVER
  BODY
  END nop
  .if GRAIN_BYTES == 8
    STORE_LEFTOVER $y0, $y1, $out, OUT_BYTES
    exitz $mzero
  .else
    atom  $in, $y0
    EXIT_WITH_LEFTOVER $in
  .endif
.endm
