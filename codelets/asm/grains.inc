// For kernels that deal a buffer out in grains: grain j goes to worker j mod CTXT_WORKERS, and a
// last, partial grain, the leftover, continues the rotation. The vertex's first field must be
// `shares`. These macros own $m0 to $m2, and the numeric labels from 90 up.
//
//   FIND_SHARE
//   FOR_EACH_GRAIN
//   { st64step $data, $out, $offset+=, CTXT_WORKERS; ... }
//   NEXT_GRAIN
//   EXIT_UNLESS_LEFTOVER
//   STORE_LEFTOVER $dataLow, $dataHigh, $out
//   exitz $mzero

.allow_optimizations  // Lets an `rpt` align its body at no cost.

.alias worker,   $m0
.alias passes,   $m0
.alias leftover, $m0  // In elements.
.alias share,    $m1
.alias offset,   $m2  // Of the worker's next grain, in bytes.

.equ GRAIN_BYTES, 8  // A kernel with other grains sets this after the `.include`.
.equ MAX_PASSES, 65535

// The instruction that works on a grain of ELEMENT_BYTES reals: `VECTOR add, ...`.
.macro VECTOR operation, operands:vararg
  .if ELEMENT_BYTES == 2
    f16v4\operation \operands
  .else
    f32v2\operation \operands
  .endif
.endm

// Takes three slots, each of which has room for an aux instruction, in quotes.
.macro FIND_SHARE first=fnop, second=fnop, third=fnop
  .if FIELD_shares != 0
    .error "the shares must be the first field"
  .endif
  { get  $worker, $WSR;                  \first }  // Its other bits are clear until a fault.
  { ld32 $share, $mvertex_base, $worker; \second }
  { mul  $offset, $worker, GRAIN_BYTES;  \third }
.endm

// Repeats the bundles up to NEXT_GRAIN once for each whole grain. Only where one `rpt` may not be
// enough, with few workers or much memory, is there a loop around it.
.macro FOR_EACH_GRAIN
  .equ LONG_SHARES, TILE_MEMORY_BYTES / GRAIN_BYTES / CTXT_WORKERS > MAX_PASSES
  .if LONG_SHARES
90: shl    $passes, $share, 32 - SHARE_LEFTOVER_SHIFT
    shr    $passes, $passes, 32 - SHARE_LEFTOVER_SHIFT
    min    $passes, $passes, MAX_PASSES
    sub    $share, $share, $passes
    { rpt  $passes, (92f - 91f) / 8 - 1; fnop }
  .else
    { rpt  $share, (92f - 91f) / 8 - 1; fnop }
  .endif
91:
.endm

.macro NEXT_GRAIN
92:
  .if LONG_SHARES
    shl    $passes, $share, 32 - SHARE_LEFTOVER_SHIFT
    brnz   $passes, 90b
  .endif
.endm

// The first of its slots has room for an aux instruction.
.macro EXIT_UNLESS_LEFTOVER first=fnop
  { shr    $leftover, $share, SHARE_LEFTOVER_SHIFT; \first }
  brnz     $leftover, 93f
  exitz    $mzero
93:
.endm

// Zeroes the lanes that were read from beyond the buffer, so that they raise no exception.
// `high` is the upper register of `pair`. Overwrites $a5 to $a7.
.macro CLEAR_UNUSED_LANES pair, high, bytes=ELEMENT_BYTES
  .if \bytes == 4
    zero       \high
  .else
    // Small integers are subnormal halves, and compare as they should.
    { st32     $leftover, $mworker_base, 0; setzi $a6, 1 << 16 | 0 }
    { ldb16    $a5, $mworker_base, 0;       setzi $a7, 3 << 16 | 2 }
    f16v4cmpgt $a6:7, $a5:BL, $a6:7
    and64      \pair, \pair, $a6:7
  .endif
.endm

// Stores the leftover's elements, and only those, at `base` + $offset.
// Overwrites `low`, `high`, $leftover and $offset.
.macro STORE_LEFTOVER low, high, base, bytes=ELEMENT_BYTES
  .if \bytes == 2
    sub        $leftover, $leftover, 2
    brneg      $leftover, 94f
    { st32step \low, \base, $offset+=, 1; mov \low, \high }
    brz        $leftover, 95f
94: ldb16      \high, \base, $offset, 1  // The smallest store is a word: keep its other half.
    sort4x16lo \low, \low, \high
  .endif
  st32         \low, \base, $offset, 0
95:
.endm
