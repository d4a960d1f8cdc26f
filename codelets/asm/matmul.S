// One tile's part of a matrix product, on AMP: partials += x * y, for each of some batches.
//
// The depth is cut into blocks of 32 bytes. The supervisor loads a block of y into the weights, and
// launches the workers, who each stream their own rows of x past it, one round of AMP for each.
//
//   x         [batches][depthBlocks][workers][rows][32 bytes]
//   y         [batches][depthBlocks][columnBlocks][OUTPUTS][32 bytes]
//   partials  [batches][workers][columnBlocks][rows][OUTPUTS]
//
// A partial enters the unit one round before its row, and leaves one round after. Registers and
// accumulators outlast a launch, so the unit fills and drains only once in a sweep, which is all
// the column blocks of one depth block. Floats are the exception: their second set runs an issue
// late, and would meet the next block's weights. So they drain in every launch.
//
// `rows` is 3 to 128. Unless `resumes` is set, the partials start from zero.

.include "matrix_flags.inc"
.allow_optimizations

.equ FLOATS,       INPUT_BYTES == 4
.equ PHASES,       OUTPUTS * PARTIAL_BYTES / 8  // Each passes 8 bytes of partials.
.equ LINE_BYTES,   32
.equ SYNC_WORKERS, 2
.equ ZERO_ACCUMULATORS, 1 << 3

// The supervisor leaves these on its stack, for the workers to start a batch from.
.equ FRAME_X,        0
.equ FRAME_PARTIALS, 1
.equ FRAME_STATE,    2
.equ FRAME_BYTES,    16

// ---- Workers. They keep these from launch to launch.

.alias paced,         $m0:1  // At x, at the partials to load and at those to store.
.alias nextX,         $m0    // The same three, where one instruction cannot reach them all.
.alias nextIn,        $m1
.alias nextOut,       $m2
.alias xStart,        $m3    // Of the worker's rows, in the next sweep.
.alias partialsStart, $m4
.alias xStep,         $m5    // From one depth block to the next, in bytes.
.alias rewind,        $m6    // From the worker's last word of x back to its first.
.alias firstRounds,   $m7    // Of the loop, in each kind of launch.
.alias middleRounds,  $m8
.alias lastRounds,    $m9
.alias hasMoreBlocks, $m10
// Floats have these instead of the last three.
.alias xNow,          $m8
.alias partialsNow,   $m9
.alias partialsStep,  $m10   // From one column block to the next.

.alias operands, $a0:3
.alias inputs,   $a0:1
.alias partials, $a2:3

// How far x advances after a load, as `ld2xst64pace` spells it.
.equ ADVANCE, 0
.equ REWIND,  1
.equ HOLD,    2

.macro AMP result, x, p
  .if FLOATS
    f32sisov2amp   \result, \x, \p, TAMP_F32_E4_P0 + PHASE
  .elseif INPUT_BYTES == 1
    f8v8hihov4amp  \result, \x, \p, TAMP_F8V8_E4_P0 + PHASE
  .elseif PARTIAL_BYTES == 2
    f16v4hihov4amp \result, \x, \p, TAMP_F16V4_E4_P0 + PHASE
  .else
    f16v4sisoamp   \result, \x, \p, TAMP_F16V4_E4_P0 + PHASE
  .endif
.endm

.macro LOAD_OPERANDS step
  .if \step == REWIND
    { ld64step $inputs, $mzero, $nextX+=, $rewind; fnop }
  .else
    { ld64step $inputs, $mzero, $nextX+=, (\step == ADVANCE) & 1; fnop }
  .endif
  { ld64step $partials, $mzero, $nextIn+=, 1; fnop }
.endm

// Loads the next issue's operands, and stores the result of the last but one. That lies an odd
// number of words behind the partial being loaded, and so in another memory element.
.macro ISSUE result, x, p, stores, step
  .if PACED && \stores
    { ld2xst64pace $operands, \result, $paced+=, $rewind, \step; AMP \result, \x, \p }
  .elseif PACED
    { ld2x64pace $inputs, $partials, $paced+=, $rewind, \step;   AMP \result, \x, \p }
  .elseif \stores
    { st64step \result, $mzero, $nextOut+=, 1; AMP \result, \x, \p }
    LOAD_OPERANDS \step
  .else
    { nop; AMP \result, \x, \p }
    LOAD_OPERANDS \step
  .endif
.endm

// The next `count` phases, which is even. Two floats share a word, so x advances after the first.
.macro ISSUES count, p, stores, even=ADVANCE, odd=ADVANCE, x=$inputs, low=$a0, high=$a1
  .rept (\count) / 2
    .if FLOATS
      ISSUE $a4:5, \low, \p, \stores, \even
      .set PHASE, PHASE + 1
      ISSUE $a6:7, \high, \p, \stores, HOLD
    .else
      ISSUE $a4:5, \x, \p, \stores, \even
      .set PHASE, PHASE + 1
      ISSUE $a6:7, \x, \p, \stores, \odd
    .endif
    .set PHASE, (PHASE + 1) % PHASES
  .endr
.endm

// Whole rounds, from phase 2, where the stores of a row begin.
.macro ROUNDS count, p
  { rpt \count, (2f - 1f) / 8 - 1; fnop }
1:
  ISSUES PHASES, \p, 1
2:
.endm

// Up to phase 2 of the round of the last row but one.
.macro FILL x, start, p
  .set PHASE, 0
  .if PACED
    tapack     $paced, \x, \start, \start
    ld2x64pace $inputs, $partials, $paced+=, $rewind, HOLD
  .else
    mov        $nextX, \x
    mov        $nextIn, \start
    mov        $nextOut, \start
    ld64step   $partials, $mzero, $nextIn+=, 1
  .endif
  ISSUES PHASES - 2, \p, 0, HOLD, HOLD, $azeros, $azero, $azero
  ISSUES 2, \p, 0, HOLD, ADVANCE, $azeros, $azero, $azero
  ISSUES PHASES + 2, \p, 0
  ROUNDS $firstRounds, \p
.endm

// The last row, and a round to bring its sums out.
.macro DRAIN
  ISSUES PHASES, $azeros, 1
  ISSUES PHASES, $azeros, 1, HOLD, HOLD, $azeros, $azero, $azero
  .irp result, $a4:5, $a6:7
    .if PACED
      st64pace \result, $paced+=, $rewind, 0
    .else
      st64step \result, $mzero, $nextOut+=, 1
    .endif
  .endr
  exitz  $mzero
.endm

// The entries for the first, middle and last launches of a sweep. `p` is the partials that go in.
.macro SWEEP name, p
  .if FLOATS
\name\()First:
    mov    $xNow, $xStart
    add    $xStart, $xStart, $xStep
    sub    $partialsNow, $partialsStart, $partialsStep
\name\()Middle:
\name\()Last:
    add    $partialsNow, $partialsNow, $partialsStep
    FILL   $xNow, $partialsNow, \p
    ISSUES PHASES - 2, \p, 1
    DRAIN
  .else
\name\()First:
    FILL   $xStart, $partialsStart, \p
    ISSUES 2, \p, 1
    add    $xStart, $xStart, $xStep
    brz    $hasMoreBlocks, 3f
    ISSUES 2, \p, 1
    ISSUES 2, \p, 1, REWIND
    exitz  $mzero
.align 8
\name\()Middle:
    ISSUES 2, \p, 1
    ROUNDS $middleRounds, \p
    ISSUES 2, \p, 1, REWIND
    exitz  $mzero
.align 8
\name\()Last:
    ISSUES 2, \p, 1
    ROUNDS $lastRounds, \p
    ISSUES 2, \p, 1
3:  DRAIN
  .endif
.endm

.macro START_BATCH
  ld32       $m2, $mvertex_base, FRAME_STATE
  get        $m0, $WSR
  { ld32     $m1, $m2, FIELD_rows / 4;         setzi $a0, ZERO_ACCUMULATORS }
  { ld32     $m2, $m2, FIELD_columnBlocks / 4; uput $FP_CLR, $a0 }
  { mul      $m0, $m0, $m1;                    uput $TAS, $azero }
  ld32       $xStart, $mvertex_base, FRAME_X
  ld32       $partialsStart, $mvertex_base, FRAME_PARTIALS
  mul        $xStep, $m0, LINE_BYTES
  add        $xStart, $xStart, $xStep
  mul        $m0, $m0, $m2
  mul        $m0, $m0, 8 * PHASES
  add        $partialsStart, $partialsStart, $m0
  mul        $xStep, $m1, CTXT_WORKERS * LINE_BYTES
  add        $firstRounds, $m1, -3
  .if FLOATS
    mul      $partialsStep, $m1, 8 * PHASES
    zero     $rewind
  .else
    add      $middleRounds, $m1, -1
    add      $lastRounds, $m1, -2
    add      $hasMoreBlocks, $m2, -1
    mul      $rewind, $m1, -LINE_BYTES / 8
    add      $rewind, $rewind, 1
    .if PACED
      and    $rewind, $rewind, 0x3FF  // The first of three strides. HOLD is the second.
    .endif
  .endif
  exitz      $mzero
.endm

// ---- The supervisor.

.alias state,       $m0
.alias x,           $m1
.alias sums,        $m2
.alias first,       $m3
.alias middle,      $m4
.alias last,        $m5
.alias middlesLeft, $m6
.alias resumes,     $m6
.alias depthLeft,   $m7
.alias batchesLeft, $m8
.alias blocks,      $m9  // Of columns.

.macro LOAD_UNITS units:vararg
  .irp unit, \units
    .if PACED
      ld128putcs 4 * \unit; ld128putcs 4 * \unit + 2
    .else
      ld64putcs 4 * \unit; ld64putcs 4 * \unit + 1; ld64putcs 4 * \unit + 2; ld64putcs 4 * \unit + 3
    .endif
  .endr
.endm

// With two sets, their engines take turns to give the outputs.
.macro RUN_BLOCK entry
  .if OUTPUTS == 8
    LOAD_UNITS 0, 1, 2, 3, 4, 5, 6, 7
  .else
    LOAD_UNITS 0, 1, 8, 9, 2, 3, 10, 11, 4, 5, 12, 13, 6, 7, 14, 15
  .endif
  runall \entry, $sp, 0
  sync   SYNC_WORKERS
.endm

.macro CHOOSE_SWEEP name
  setzi  $first, \name\()First
  setzi  $middle, \name\()Middle
  setzi  $last, \name\()Last
.endm

// A metadata byte has the format in bit 7, and a signed power of two in bits 5:0.
.macro SET_FP8_FORMATS
  ld32       $m1, $state, FIELD_xMetadata / 4
  ld32       $m2, $state, FIELD_yMetadata / 4
  ldz8       $m1, $m1, 0
  ldz8       $m2, $m2, 0
  shr        $m3, $m1, 7
  shr        $m4, $m2, 7
  shl        $m1, $m1, 26
  shl        $m2, $m2, 26
  shl        $m3, $m3, 1
  shrs       $m1, $m1, 26
  shrs       $m2, $m2, 26
  or         $m3, $m3, $m4
  add        $m1, $m1, $m2
  put        $FP_INFMT, $m3
  put        $FP_ISCL, $m1
  add        $m1, $m1, 32
  cmpult     $m1, $m1, 64
  brnz       $m1, 1f
  trap       0  // The two scales must add up to between -32 and 31.
1:
.endm

.macro MATMUL name
.supervisor
\name:
  .if INPUT_BYTES == 1
    SET_FP8_FORMATS
  .endif
  add        $sp, $sp, -FRAME_BYTES
  ld32       $last, $state, FIELD_y / 4
  ld32       $batchesLeft, $state, FIELD_batches / 4
  ld32       $x, $state, FIELD_x / 4
  ld32       $sums, $state, FIELD_partials / 4
  ld32       $blocks, $state, FIELD_columnBlocks / 4
  st32       $state, $sp, FRAME_STATE
  put        $CCCSLOAD, $last
  add        $batchesLeft, $batchesLeft, -1

1:  // For each batch.
  setzi      $first, \name\()StartBatch
  ld32       $resumes, $state, FIELD_resumes / 4
  ld32       $depthLeft, $state, FIELD_depthBlocks / 4
  st32       $x, $sp, FRAME_X
  st32       $sums, $sp, FRAME_PARTIALS
  runall     $first, $sp, 0
  sync       SYNC_WORKERS
  CHOOSE_SWEEP \name\()Fresh
  add        $depthLeft, $depthLeft, -1
  brz        $resumes, 3f
2:  // For each sweep.
  CHOOSE_SWEEP \name\()Adding
3:add        $middlesLeft, $blocks, -3  // Less one, as `brnzdec` counts.
  RUN_BLOCK  $first
  brneg      $middlesLeft, 7f
4:RUN_BLOCK  $middle
  brnzdec    $middlesLeft, 4b
5:RUN_BLOCK  $last
6:brnzdec    $depthLeft, 2b

  brnzdec    $batchesLeft, 8f
  br         $lr

7:  // There are only one or two column blocks.
  add        $middlesLeft, $middlesLeft, 1
  brz        $middlesLeft, 5b
  bri        6b

8:  // On to the next batch.
  ld32       $first, $state, FIELD_rows / 4
  ld32       $middle, $state, FIELD_depthBlocks / 4
  mul        $last, $blocks, CTXT_WORKERS * 8 * PHASES
  mul        $middle, $middle, CTXT_WORKERS * LINE_BYTES
  mul        $last, $last, $first
  mul        $middle, $middle, $first
  add        $sums, $sums, $last
  add        $x, $x, $middle
  bri        1b

.worker
\name\()StartBatch:
  START_BATCH
  SWEEP      \name\()Fresh, $azeros
  SWEEP      \name\()Adding, $partials
.endm

.set PACED, 1
MATMUL apart     // The partials and y are in interleaved memory, and x is clear of the partials.
.set PACED, 0
MATMUL anywhere
