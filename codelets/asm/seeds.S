// Sets, saves and restores the workers' generators. A state in memory is four words, in the order
// of the $PRNG registers, and a buffer holds one for each worker. SAVE, SEED and RESTORE say which
// parts a variant has, and MIXED whether it seeds by a hash or as Poplar does.

.alias worker,  $m0
.alias states,  $m1
.alias offset,  $m2
.alias seed,    $m3
.alias word0,   $m4
.alias word1,   $m5
.alias word2,   $m6
.alias word3,   $m7
.alias spare,   $m8
.alias factor1, $m9
.alias factor2, $m10

.equ STATE_BYTES, 16
// Neighbouring workers start from states that differ in one bit. This many draws hide that.
.equ WARM_UP_DRAWS, 15
// Under mixed seeding, the replica's number fills the stream's word from this bit up.
.equ REPLICA_SHIFT, 21

.macro FIND_STATE first=fnop, second=fnop, third=fnop
  { get  $worker, $WSR;                            \first }
  { ld32 $states, $mvertex_base, FIELD_states / 4; \second }
  { mul  $offset, $worker, STATE_BYTES;            \third }
.endm

.macro XOR_SHIFTED word, bits
  shr    $spare, \word, \bits
  xor    \word, \word, $spare
.endm

// Adds another word, and applies the finaliser of MurmurHash3. Both steps can be undone, so no two
// inputs give one state, and only zero gives zero.
.macro MIX word, other
  add    \word, \word, \other
  XOR_SHIFTED \word, 16
  mul    \word, \word, $factor1
  XOR_SHIFTED \word, 13
  mul    \word, \word, $factor2
  XOR_SHIFTED \word, 16
.endm

.macro SET_STATE_TO_HASH
  ld32   $seed, $mvertex_base, FIELD_seed / 4
  ld32   $word0, $seed, 0
  ld32   $word1, $seed, 1
  ld32   $word2, $mvertex_base, $worker
  ld32   $word3, $mvertex_base, FIELD_modifier / 4
  .if MIXED
    ld32 $spare, $mvertex_base, FIELD_replica / 4
    ld32 $spare, $spare, 0
    shl  $spare, $spare, REPLICA_SHIFT
    or   $word2, $word2, $spare
  .endif
  ldconst $factor1, 0x85EBCA6B
  ldconst $factor2, 0xC2B2AE35
  // After two rounds, every word depends on all four.
  .rept 2
    MIX  $word0, $word3
    MIX  $word1, $word0
    MIX  $word2, $word1
    MIX  $word3, $word2
  .endr
  // Only memory leads from the $m registers to the $a registers.
  st32   $word0, $mworker_base, 0
  st32   $word1, $mworker_base, 1
  st32   $word2, $mworker_base, 2
  st32   $word3, $mworker_base, 3
  ld64   $a0:1, $mworker_base, 0
  { ld64 $a2:3, $mworker_base, 1; uput $PRNG_0_0, $a0 }
  uput   $PRNG_0_1, $a1
  uput   $PRNG_1_0, $a2
  uput   $PRNG_1_1, $a3
.endm

.macro SET_STATE_AND_WARM_UP
  ld32   $a2, $mvertex_base, $worker
  { ld32 $a3, $mvertex_base, FIELD_modifier / 4; uput $PRNG_1_0, $a2 }
  { ld32 $seed, $mvertex_base, FIELD_seed / 4;   uput $PRNG_1_1, $a3 }
  ld32   $a0, $seed, 0
  { ld32 $a1, $seed, 1;                          uput $PRNG_0_0, $a0 }
  uput   $PRNG_0_1, $a1
  .rept WARM_UP_DRAWS
    urand64 $azeros
  .endr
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
  // An LFSR moves one bit a step, so the warm-up would leave most of the seed's zeros in place.
  .if MIXED || GENERATOR_IS_LFSR
    SET_STATE_TO_HASH
  .else
    SET_STATE_AND_WARM_UP
  .endif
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
