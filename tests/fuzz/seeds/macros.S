# 7 "macros.S"
.macro STEP op, by=1, rest:vararg
  .ifc \op, add
.L\@\()_x: \op $m0, $m0, \by
  .elseif \by > 2 && (3 << 1) % 4
    .exitm
  .else
    \rest
  .endif
.endm
STEP add, by=-2
STEP sub 1 "nop; fnop"
.irp r, 1, 2
  .rept CTXT_WORKERS / 3
    ldconst $m\r, 0x12345678 ^ ~0b11
  .endr
.endr
.purgem STEP
.ifndef later; .set later, 2f - .; .endif
2: exitz $mzero /* done */
