// Rounds floats or halves to the values of a format, two at a time.

.include "rounding.inc"

.alias bits, $m7

.macro FETCH
  .if IN_BYTES == 4
    ld64step $x, $mzero, $in+=, CTXT_WORKERS
  .else
    ld32step $x0, $mzero, $in+=, CTXT_WORKERS
  .endif
.endm

.macro TAKE_BITS pair
  AFTER "ld64step $\pair, $mzero, $bits+=, CTXT_WORKERS", fnop
.endm

  ENTRY
  .if GIVEN_BITS
    ld32 $bits, $mvertex_base, FIELD_randomBits / 4
    mul  $m6, $worker, GRAIN * 4
    add  $bits, $bits, $m6
  .endif
  FETCH
  START fnop
  RESULT_LOOP branches=REJECTS
