// Stores the first `count` (1 to 3) bytes of the word `value` at the start of the word at `address`.
// The smallest store is a whole word, so the rest of it is read and written back.
.macro STORE_BYTES value, address, count, mask, old
  FIRST_BYTES \mask, \count, \old
  MERGE_WORD \value, \address, \mask, \old
.endm

// A mask of the low `count` bytes.
.macro FIRST_BYTES mask, count, temp
  shl    \temp, \count, 3
  add    \mask, $mzero, -1
  shl    \mask, \mask, \temp
  xnor   \mask, \mask, $mzero
.endm

// Stores the bits of `value` that `mask` selects, and overwrites `mask`.
.macro MERGE_WORD value, address, mask, old
  ld32   \old, \address, 0
  andc   \old, \old, \mask
  and    \mask, \mask, \value
  or     \old, \old, \mask
  st32   \old, \address, 0
.endm
