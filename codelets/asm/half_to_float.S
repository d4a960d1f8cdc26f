// Half to float, in grains of four.

.include "grains.inc"

.alias source,       $m3
.alias result,       $m4
.alias resultOffset, $m5
.alias upperResult,  $m6
.alias strides,      $m7
.alias paced,        $m8:9
.alias index,        $m10
.alias halves,       $a0:1
.alias lower,        $a2:3
.alias upper,        $a4:5

.equ ELEMENT_BYTES, 2
.equ RESULT_STRIDE, 2 * CTXT_WORKERS  // In 8-byte units.

// Stores a grain's lower two floats and makes the upper two, then loads the next grain.
.macro FINISH_GRAIN paced
.if \paced
  { ldst64pace $halves, $lower, $paced+=, $strides, 0b1001;  f16v2tof32 $upper, $a1 }
.else
  { st64       $lower, $result, $resultOffset, 0;            f16v2tof32 $upper, $a1 }
  { ld64step   $halves, $source, $offset+=, CTXT_WORKERS;    fnop }
.endif
.endm

// The upper floats are stored a pass late. The first grain is taken out of the loop, so that what
// lies past the end of the source is loaded but never converted.
.macro KERNEL paced
  FIND_SHARE
  ld32       $source, $mvertex_base, FIELD_source / 4
  ld32       $result, $mvertex_base, FIELD_result / 4
  shl        $resultOffset, $offset, 1
  ld64step   $halves, $source, $offset+=, CTXT_WORKERS
  shl        $passes, $share, 32 - SHARE_LEFTOVER_SHIFT
  brz        $passes, .Lleftover
.if \paced
  add        $index, $source, $offset
  add        $strides, $result, $resultOffset
  tapack     $paced, $index, $mzero, $strides
  setzi      $strides, RESULT_STRIDE << 10 | CTXT_WORKERS
.endif
  add        $upperResult, $result, 8
  { add      $share, $share, -1;                                     f16v2tof32 $lower, $a0 }
  FINISH_GRAIN \paced
  FOR_EACH_GRAIN
  { st64step $upper, $upperResult, $resultOffset+=, RESULT_STRIDE;   f16v2tof32 $lower, $a0 }
  FINISH_GRAIN \paced
  NEXT_GRAIN
  st64step   $upper, $upperResult, $resultOffset+=, RESULT_STRIDE
.endm

.worker
.align 8
apart:                                // Source and result are in different memory elements.
  KERNEL 1
  bri      .Lleftover

anywhere:
  KERNEL 0

.Lleftover:
  EXIT_UNLESS_LEFTOVER
  CLEAR_UNUSED_LANES $halves, $a1
  // Highest lane first: a spare one lands on the last element, and is then overwritten.
  { add    $index, $leftover, -1;                  f16v2tof32 $upper, $a1 }
  { st32   $a4, $result, $resultOffset, $index;    f16v2tof32 $lower, $a0 }
  shr      $index, $leftover, 1
  st32     $a3, $result, $resultOffset, $index
  st32     $a2, $result, $resultOffset, 0
  exitz    $mzero
