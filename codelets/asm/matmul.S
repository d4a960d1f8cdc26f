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

.equ FLOATS,     INPUT_BYTES == 4
.equ PHASES,     OUTPUTS * PARTIAL_BYTES / 8  // Each passes 8 bytes of partials.
.equ LINE_BYTES, 32
.equ SYNC_WORKERS, 2
.equ ZERO_ACCUMULATORS, 1 << 3

// The supervisor leaves these on its stack, for the workers to start a sweep from.
.equ FRAME_X,        0
.equ FRAME_PARTIALS, 1
.equ FRAME_BYTES,    8

// ---- Workers. They keep these from launch to launch.

.alias paced,          $m0:1  // At x, at the partials to load and at those to store.
.alias nextX,          $m2    // The same three, where one instruction cannot reach them all.
.alias nextIn,         $m3
.alias nextOut,        $m4
.alias xOffset,        $m5
.alias partialsOffset, $m6
.alias rewind,         $m7    // The step from the worker's last word of x back to its first.
.alias firstRounds,    $m8    // Of the loop, in a launch that fills the unit,
.alias laterRounds,    $m9    // and in one that finds it full.
.alias blocksLeft,     $m10
.alias lastBlock,      $m11
.alias blockBytes,     $m9    // Floats have these two instead. Of a worker's partials in a launch,
.alias blockStart,     $m10   // and where worker 0's are.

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

// The two entries of a sweep, with `p` as the partials that go in.
.macro SWEEP name, p
  .set PHASE, 0
  .if FLOATS
\name\()Next:
    add      $blockStart, $blockStart, $blockBytes
    bri      3f
  .endif
.align 8
\name\()First:
  .if FLOATS
    ld32     $blockStart, $mvertex_base, FRAME_PARTIALS
3:  add      $nextIn, $blockStart, $partialsOffset
  .else
    mov      $blocksLeft, $lastBlock
    ld32     $nextIn, $mvertex_base, FRAME_PARTIALS
    add      $nextIn, $nextIn, $partialsOffset
  .endif
  ld32       $nextX, $mvertex_base, FRAME_X
  add        $nextX, $nextX, $xOffset
  .if PACED
    tapack     $paced, $nextX, $nextIn, $nextIn
    ld2x64pace $inputs, $partials, $paced+=, $rewind, HOLD
  .else
    mov        $nextOut, $nextIn
    ld64step   $partials, $mzero, $nextIn+=, 1
  .endif
  ISSUES     PHASES - 2, \p, 0, HOLD, HOLD, $azeros, $azero, $azero
  ISSUES     2, \p, 0, HOLD, ADVANCE, $azeros, $azero, $azero
  ISSUES     PHASES + 2, \p, 0
  ROUNDS     $firstRounds, \p
  .if !FLOATS
    bri      4f
.align 8
\name\()Next:
    .set PHASE, 0
    ISSUES   2, \p, 1
    ROUNDS   $laterRounds, \p
4:
  .endif
  ISSUES     PHASES - 2, \p, 1
  .if !FLOATS
    brnzdec  $blocksLeft, 5f
  .endif
  ISSUES     PHASES, $azeros, 1
  ISSUES     PHASES, $azeros, 1, HOLD, HOLD, $azeros, $azero, $azero
  .irp result, $a4:5, $a6:7
    .if PACED
      st64pace \result, $paced+=, $rewind, 0
    .else
      st64step \result, $mzero, $nextOut+=, 1
    .endif
  .endr
  exitz      $mzero
  .if !FLOATS
.align 8
5:  ISSUES   2, \p, 1
    ISSUES   2, \p, 1, REWIND
    exitz    $mzero
  .endif
.endm

.macro PREPARE name
\name:
  get        $m0, $WSR
  { ld32     $m1, $mvertex_base, FIELD_rows / 4;                setzi $a0, ZERO_ACCUMULATORS }
  { ld32     $lastBlock, $mvertex_base, FIELD_columnBlocks / 4; uput $FP_CLR, $a0 }
  { mul      $m0, $m0, $m1;                                     uput $TAS, $azero }
  mul        $xOffset, $m0, LINE_BYTES
  mul        $m0, $m0, $lastBlock
  mul        $partialsOffset, $m0, 8 * PHASES
  add        $firstRounds, $m1, -3
  .if FLOATS
    mul      $blockBytes, $m1, 8 * PHASES
    zero     $rewind
  .else
    add      $laterRounds, $m1, -2
    add      $lastBlock, $lastBlock, -1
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
.alias entry,       $m3
.alias nextEntry,   $m4
.alias columnsLeft, $m5
.alias depthLeft,   $m6
.alias batchesLeft, $m7
.alias slabBytes,   $m8  // Of a depth block of x.
.alias temp,        $m9

// With two sets, their engines take turns to give the outputs.
.macro LOAD_WEIGHTS
  .set OUTPUT, 0
  .rept OUTPUTS
    .if OUTPUTS == 8
      .set WORD, 4 * OUTPUT
    .else
      .set WORD, 4 * (OUTPUT / 2 % 2 * 8 + OUTPUT / 4 * 2 + OUTPUT % 2)
    .endif
    .if PACED
      ld128putcs WORD; ld128putcs WORD + 2
    .else
      ld64putcs WORD; ld64putcs WORD + 1; ld64putcs WORD + 2; ld64putcs WORD + 3
    .endif
    .set OUTPUT, OUTPUT + 1
  .endr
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
  setzi      $entry, \name\()Prepare
  ld32       $temp, $state, FIELD_y / 4
  ld32       $slabBytes, $state, FIELD_rows / 4
  ld32       $batchesLeft, $state, FIELD_batches / 4
  ld32       $x, $state, FIELD_x / 4
  ld32       $sums, $state, FIELD_partials / 4
  add        $sp, $sp, -FRAME_BYTES
  put        $CCCSLOAD, $temp
  mul        $slabBytes, $slabBytes, CTXT_WORKERS * LINE_BYTES
  add        $batchesLeft, $batchesLeft, -1
  runall     $entry, $state, 0
  sync       SYNC_WORKERS

1:  // For each batch.
  ld32       $temp, $state, FIELD_resumes / 4
  ld32       $depthLeft, $state, FIELD_depthBlocks / 4
  st32       $sums, $sp, FRAME_PARTIALS
  setzi      $entry, \name\()FreshFirst
  setzi      $nextEntry, \name\()FreshNext
  add        $depthLeft, $depthLeft, -1
  brz        $temp, 3f
2:  // For each sweep.
  setzi      $entry, \name\()AddingFirst
  setzi      $nextEntry, \name\()AddingNext
3:ld32       $columnsLeft, $state, FIELD_columnBlocks / 4
  st32       $x, $sp, FRAME_X
  add        $x, $x, $slabBytes
  add        $columnsLeft, $columnsLeft, -1
4:  // For each column block.
  LOAD_WEIGHTS
  runall     $entry, $sp, 0
  sync       SYNC_WORKERS
  mov        $entry, $nextEntry
  brnzdec    $columnsLeft, 4b
  brnzdec    $depthLeft, 2b

  ld32       $temp, $state, FIELD_columnBlocks / 4
  mul        $temp, $temp, $slabBytes
  .if FLOATS
    shl      $temp, $temp, 1
  .endif
  add        $sums, $sums, $temp
  brnzdec    $batchesLeft, 1b
  br         $lr

.worker
  PREPARE    \name\()Prepare
  SWEEP      \name\()Fresh, $azeros
  SWEEP      \name\()Adding, $partials
.endm

.set PACED, 1
MATMUL apart     // The partials and y are in interleaved memory, and x is clear of the partials.
.set PACED, 0
MATMUL anywhere
