// What the run-time routines share. They follow the compiler's convention: arguments in $m0-3 and
// $a0, results in $m0-1, and $m0-6 and $a0-5 free to use. Unless they take a float, they run on the
// supervisor too. None changes $lr, so a fault in one can name its caller.

// The names are weak, so that a program may have its own.
.macro ROUTINE names:vararg
  .irp name, \names
  .weak \name
\name:
  .endr
.endm

// The smallest store is a word, so this puts the other three bytes back. It overwrites `value`.
.macro STORE_BYTE value, address, word, mask
  shl    \word, \address, 3
  and    \value, \value, 0xFF
  shl    \value, \value, \word
  setzi  \mask, 0xFF
  shl    \mask, \mask, \word
  andc   \word, \address, 3
  ld32   \word, \word, 0
  andc   \word, \word, \mask
  or     \value, \value, \word
  andc   \word, \address, 3
  st32   \value, \word, 0
.endm
