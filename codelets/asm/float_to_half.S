// Float to half, with one conversion, and so at most one draw, for each grain of four.
// With SHORT, one worker does all the grains.

.if SHORT
.set CTXT_WORKERS, 1
.endif
.include "grains.inc"

.alias source,       $m3  // One round of grains on, since each pass loads the next one's floats.
.alias sourceOffset, $m4
.alias result,       $m5
.alias strides,      $m6
.alias index,        $m7
.alias paced,        $m8:9
.alias floats,       $a0:3
.alias halves,       $a4:5

.equ ELEMENT_BYTES, 2
.equ SOURCE_STRIDE, 2 * CTXT_WORKERS  // In 8-byte units.

.macro START
.if SHORT
  ld32     $index, $mvertex_base, FIELD_result / 4 + 1
  shr      $share, $index, 2
  and      $index, $index, 3
  shl      $index, $index, SHARE_LEFTOVER_SHIFT
  or       $share, $share, $index
  zero     $offset
.else
  FIND_SHARE
.endif
  ld32     $source, $mvertex_base, FIELD_source / 4
  ld32     $result, $mvertex_base, FIELD_result / 4
  shl      $sourceOffset, $offset, 1
  ld64     $a0:1, $source, $sourceOffset, 0
  ld64     $a2:3, $source, $sourceOffset, 1
  add      $source, $source, 8 * SOURCE_STRIDE
.endm

.worker
.align 8
.if !SHORT
apart:                                // Source and result are in different memory elements.
  START
  add      $index, $source, $sourceOffset
  add      $index, $index, 8
  add      $strides, $result, $offset
  tapack   $paced, $index, $mzero, $strides
  setzi    $strides, CTXT_WORKERS << 10 | SOURCE_STRIDE
  FOR_EACH_GRAIN
  { ld64step   $a0:1, $source, $sourceOffset+=, SOURCE_STRIDE; f32v4tof16 $halves, $floats }
  { ldst64pace $a2:3, $halves, $paced+=, $strides, 0b1001;     fnop }
  NEXT_GRAIN
  bri      .Lleftover
.endif

anywhere:
  START
  FOR_EACH_GRAIN
  { ld64       $a2:3, $source, $sourceOffset, 1;               f32v4tof16 $halves, $floats }
  { ld64step   $a0:1, $source, $sourceOffset+=, SOURCE_STRIDE; fnop }
  { st64step   $halves, $result, $offset+=, CTXT_WORKERS;      fnop }
  NEXT_GRAIN

.Lleftover:
  EXIT_UNLESS_LEFTOVER
  // The last element fills the spare lanes, so that they can raise no exception of their own.
  add      $source, $source, -8 * SOURCE_STRIDE
  shr      $index, $leftover, 1
  ld32     $a1, $source, $sourceOffset, $index
  add      $index, $leftover, -1
  ld32     $a2, $source, $sourceOffset, $index
  mov      $a3, $a2
  { shr    $offset, $sourceOffset, 1; f32v4tof16 $halves, $floats }
  STORE_LEFTOVER $a4, $a5, $result
  exitz    $mzero
