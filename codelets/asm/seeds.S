// Sets, saves and restores the workers' generators. A state in memory is four words, in the order
// of the $PRNG registers, and a buffer holds one for each worker. SAVE, SEED and RESTORE say which
// parts a variant has.

.alias worker, $m0
.alias states, $m1
.alias offset, $m2
.alias seed,   $m3

.equ STATE_BYTES, 16
// Neighbouring workers start from states that differ in one bit. This many draws hide that.
.equ WARM_UP_DRAWS, 15

.macro FIND_STATE first=fnop, second=fnop, third=fnop
  { get  $worker, $WSR;                            \first }
  { ld32 $states, $mvertex_base, FIELD_states / 4; \second }
  { mul  $offset, $worker, STATE_BYTES;            \third }
.endm

.worker
entry:
.if SAVE
  FIND_STATE "uget $a0, $PRNG_0_0", "uget $a1, $PRNG_0_1", "uget $a2, $PRNG_1_0"
  { st64 $a0:1, $states, $offset, 0; uget $a3, $PRNG_1_1 }
  st64   $a2:3, $states, $offset, 1
.endif

.if SEED
  .if FIELD_streams != 0
    .error "the streams must be the first field"
  .endif
  .if !SAVE
    get  $worker, $WSR
  .endif
  ld32   $a2, $mvertex_base, $worker
  { ld32 $a3, $mvertex_base, FIELD_modifier / 4; uput $PRNG_1_0, $a2 }
  { ld32 $seed, $mvertex_base, FIELD_seed / 4;   uput $PRNG_1_1, $a3 }
  ld32   $a0, $seed, 0
  { ld32 $a1, $seed, 1;                          uput $PRNG_0_0, $a0 }
  uput   $PRNG_0_1, $a1
  .rept WARM_UP_DRAWS
    urand64 $azeros
  .endr
.endif

.if RESTORE
  FIND_STATE
  ld64   $a0:1, $states, $offset, 0
  { ld64 $a2:3, $states, $offset, 1; uput $PRNG_0_0, $a0 }
  uput   $PRNG_0_1, $a1
  uput   $PRNG_1_0, $a2
  uput   $PRNG_1_1, $a3
.endif

  exitz  $mzero
