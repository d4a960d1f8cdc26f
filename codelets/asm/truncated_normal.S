// Truncated normal floats or halves. Each lane of a grain keeps its first Gaussian that is within
// `bound`. A grain ends when all its lanes have one, or after `retries` further attempts; a lane
// without one is then zero, and so gives the mean. The next candidates are always drawn already.
//
// The main loop makes one attempt a pass and ends a grain without branching. So tiles take the same
// path whatever they draw, and can be simulated in lock step. That needs arithmetic that does not
// draw, so under stochastic rounding halves go grain by grain instead, as a leftover always does.
//
// To save a count, $offset is negative, and reaches zero `end` bytes into the output. The host
// puts that at the leftover; with none, it puts it inside the last grain, where no worker stops.

.include "grains.inc"

.alias end,        $m3
.alias out,        $m4
.alias retries,    $m5
.alias triesLeft,  $m6
.alias goesOn,     $m7  // Zero when the grain has ended.
.alias step,       $m8  // To the grain of the next attempt.
.alias stochastic, $m9

.alias value,     $a0:1  // What each lane has kept, or its candidate.
.alias valueLow,  $a0
.alias valueHigh, $a1
.alias unsettled, $a2:3  // All ones in the lanes that need another candidate.
.alias bound,     $a2    // These two borrow its registers while it is not needed.
.alias result,    $a2:3
.alias spare,     $a4:5
.alias spareLow,  $a4
.alias spareHigh, $a5
.alias scaling,   $a6:7
.alias stddev,    $a6
.alias mean,      $a7

.equ HALVES, ELEMENT_BYTES == 2
.equ STOCHASTIC_ROUNDING, 1 << 19

.if FIELD_starts != 0 || FIELD_stddev % 8 != 0 || FIELD_mean != FIELD_stddev + 4
  .error "the starts must be the first field, and the deviation and the mean an aligned pair"
.endif

.macro FOR_HALVES instruction:vararg
  .if HALVES
    \instruction
  .else
    fnop
  .endif
.endm

// Draws a grain of Gaussians, or for halves its lower register.
.macro START_DRAW pair, low
  .if HALVES
    f16v2grand \low
  .else
    f32v2grand \pair
  .endif
.endm

.macro FINISH_DRAW high
  FOR_HALVES f16v2grand \high
.endm

// Sets $unsettled and $goesOn, clears the unsettled lanes of $value, and scales it into `scaled`.
// Two of its slots have room for a main instruction.
.macro ATTEMPT scaled, first=nop, second=nop
  { ld32  $bound, $mvertex_base, FIELD_bound / 4; VECTOR absmax, $spare, $value, $azeros }
  { \first;                                       VECTOR cmplt, $unsettled, $bound:B, $spare }
  { \second;                                      or $spareLow, $a2, $a3 }
  { atom  $goesOn, $spareLow;                     andc64 $value, $value, $unsettled }
  { movnz $goesOn, $goesOn, $triesLeft;           VECTOR mul, \scaled, $stddev:B, $value }
.endm

// Makes a grain in $spare, drawing in the order that stochastic rounding depends on.
.macro WHOLE_GRAIN
1:
  ATTEMPT $spare
  { brz $goesOn, 2f;               fnop }
  { sub $triesLeft, $triesLeft, 1; START_DRAW $spare, $spareLow }
  { nop;                           FINISH_DRAW $spareHigh }
  { nop;                           and64 $spare, $spare, $unsettled }
  { bri 1b;                        or64 $value, $value, $spare }
2:
  { mov $triesLeft, $retries;      START_DRAW $value, $valueLow }
  { nop;                           FINISH_DRAW $valueHigh }
  { nop;                           VECTOR add, $spare, $mean:B, $spare }
.endm

.macro FINISH
  brz   $offset, lastGrain
  exitz $mzero
.endm

.worker
.align 8
entry:
  { ld64 $scaling, $mvertex_base, FIELD_stddev / 8;  FOR_HALVES uget $spareLow, $FP_CTL }
  { get  $worker, $WSR;                              FOR_HALVES setzi $spareHigh, STOCHASTIC_ROUNDING }
  { ld32 $offset, $mvertex_base, $worker;            FOR_HALVES and $spareLow, $spareLow, $spareHigh }
.if HALVES
  // Under stochastic rounding the subtraction draws, as one in Graphcore's kernel does.
  { atom $stochastic, $spareLow;                     f16v4sub $spare, $azeros, $azeros }
.endif
  { ld32 $out, $mvertex_base, FIELD_out / 4;         FOR_HALVES f32tof16 $stddev, $stddev }
  { ld32 $end, $mvertex_base, FIELD_end / 4;         FOR_HALVES f32tof16 $mean, $mean }
  { add  $end, $end, $out;                           START_DRAW $value, $valueLow }
  { ld32 $retries, $mvertex_base, FIELD_retries / 4; FINISH_DRAW $valueHigh }
  { mov  $triesLeft, $retries;                       not64 $unsettled, $azeros }
.if HALVES
  { brnz $stochastic, grainByGrain;                  fnop }
.endif

  // Scratch holds the unsettled lanes of this grain and, one step on, those of a new grain.
  st64  $unsettled, $mworker_base, CTXT_WORKERS
  brpos $offset, finished
eachAttempt:
  ATTEMPT $result, "setzi $step, CTXT_WORKERS", "st64 $unsettled, $mworker_base, 0"
  { movnz    $step, $goesOn, $mzero;          VECTOR add, $result, $mean:B, $result }
  { st64step $result, $end, $offset+=, $step; START_DRAW $spare, $spareLow }
  { ld64     $unsettled, $mworker_base, $step; FINISH_DRAW $spareHigh }
  { sub      $triesLeft, $triesLeft, 1;       and64 $spare, $spare, $unsettled }
  { movnz    $triesLeft, $step, $retries;     andc64 $value, $value, $unsettled }
  { brneg    $offset, eachAttempt;            or64 $value, $value, $spare }
finished:
  FINISH

.if HALVES
grainByGrain:
  { brpos $offset, finished; fnop }
eachGrain:
  WHOLE_GRAIN
  st64step $spare, $end, $offset+=, CTXT_WORKERS
  brneg    $offset, eachGrain
  FINISH
.endif

lastGrain:
  WHOLE_GRAIN
.if HALVES
  ld32  $leftover, $mvertex_base, FIELD_leftover / 4
.endif
  STORE_LEFTOVER $spareLow, $spareHigh, $end
  exitz $mzero
