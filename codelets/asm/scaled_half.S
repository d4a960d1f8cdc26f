// Uniform halves, or with NORMAL normal ones: sample * scale + centre, rounded after each step.
// A worker draws samples for each whole grain, and for one more. Under stochastic rounding the two
// conversions and all the arithmetic draw too, so their order is part of the result.

.include "grains.inc"

.alias out, $m3

.alias sample,     $a0:1
.alias sampleLow,  $a0
.alias sampleHigh, $a1
.alias scale,      $a2
.alias centre,     $a3

// Starts to draw a grain's samples in one slot, and finishes in another.
.macro START_SAMPLE
  .if NORMAL
    f16v2grand $sampleLow
  .else
    urand64 $sample
  .endif
.endm

.macro FINISH_SAMPLE
  .if NORMAL
    f16v2grand $sampleHigh
  .else
    f16v4sufromui $sample, $sample
  .endif
.endm

.macro SCALE_SAMPLE
  { nop; f16v4mul $sample, $scale:BL, $sample }
  { nop; f16v4add $sample, $centre:BL, $sample }
.endm

.worker
.align 8
entry:
  ld32   $scale, $mvertex_base, FIELD_scale / 4
  { ld32 $centre, $mvertex_base, FIELD_centre / 4; f32tof16 $scale, $scale }
  { ld32 $out, $mvertex_base, FIELD_out / 4;       f32tof16 $centre, $centre }
  FIND_SHARE START_SAMPLE, FINISH_SAMPLE

  FOR_EACH_GRAIN
  SCALE_SAMPLE
  { st64step $sample, $out, $offset+=, CTXT_WORKERS; START_SAMPLE }
  { nop;                                             FINISH_SAMPLE }
  NEXT_GRAIN

  EXIT_UNLESS_LEFTOVER
  SCALE_SAMPLE
  STORE_LEFTOVER $sampleLow, $sampleHigh, $out
  exitz  $mzero
