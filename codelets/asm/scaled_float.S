// Uniform floats, or with NORMAL normal ones: sample * scale + centre, rounded after each step.
// A worker draws once for each whole grain, and once more. With PART it leaves out that last draw,
// so that another vertex can go on with the same stream. It then needs a whole grain or more for
// each worker, and no leftover.
//
// f32v2axpy does both steps in one slot, but hands over its result only at the next f32v2axpy. So
// each pass stores the grain of the pass before. The first has none, and stores to scratch.

.include "grains.inc"

.alias out,     $m3
.alias lagging, $m4  // The base that, with $offset, finds the previous grain.

.alias sample,     $a0:1
.alias result,     $a2:3
.alias resultLow,  $a2
.alias centre,     $a4:5
.alias centreLow,  $a4
.alias centreHigh, $a5
.alias scale,      $a6
.alias clear,      $a7

.equ ZERO_ACCUMULATORS, 1 << 3

.macro STORE_PREVIOUS
  st64step $result, $lagging, $offset+=, CTXT_WORKERS
.endm

.macro LAG_BEHIND_OUTPUT
  sub $lagging, $out, GRAIN_BYTES * CTXT_WORKERS
.endm

.worker
.align 8
entry:
  // An infinity left in the accumulators would raise an overflow as it came out.
  { ld32 $scale, $mvertex_base, FIELD_scale / 4;      setzi $clear, ZERO_ACCUMULATORS }
  { ld32 $centreLow, $mvertex_base, FIELD_centre / 4; uput $FP_CLR, $clear }
  { ld32 $out, $mvertex_base, FIELD_out / 4;          uput $TAS, $scale }
.if NORMAL
  FIND_SHARE "f32v2grand $sample", "mov $centreHigh, $centreLow"
.else
  FIND_SHARE "urand64 $sample", "mov $centreHigh, $centreLow", "f32v2sufromui $sample, $sample"
.endif
  { mov  $lagging, $mworker_base; f32v2axpy $result, $sample, $centre }
.if PART
  add    $share, $share, -1
.endif

  FOR_EACH_GRAIN
.if NORMAL
  { STORE_PREVIOUS;    f32v2grand $sample }
.else
  { STORE_PREVIOUS;    urand64 $sample }
  { nop;               f32v2sufromui $sample, $sample }
.endif
  { LAG_BEHIND_OUTPUT; f32v2axpy $result, $sample, $centre }
  NEXT_GRAIN
  STORE_PREVIOUS

.if PART
  { LAG_BEHIND_OUTPUT; f32v2axpy $result, $azeros, $azeros }
  STORE_PREVIOUS
.else
  EXIT_UNLESS_LEFTOVER
  { LAG_BEHIND_OUTPUT; f32v2axpy $result, $azeros, $azeros }
  STORE_LEFTOVER $resultLow, , $lagging
.endif
  exitz  $mzero
