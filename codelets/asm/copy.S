// Copies within a tile. Each worker has a list of pieces, laid out as copy.hpp says.
// A piece starts with the address of the routine that copies it.

.alias piece,      $m0
.alias count,      $m1
.alias source,     $m2
.alias dest,       $m3
.alias sourceStep, $m4
.alias destStep,   $m5
.alias value,      $m6
.alias other,      $m7
.alias word,       $m8
.alias shift,      $m9
.alias backShift,  $m10

.macro NEXT_PIECE
  ld32step $other, $mzero, $piece+=, 1
  br       $other
.endm

// Five instructions, so that one more aligns a loop.
.macro ROUTINE label
.align 8
\label:
  ld32step $count, $mzero, $piece+=, 1
  ld32step $source, $mzero, $piece+=, 1
  ld32step $dest, $mzero, $piece+=, 1
  ld32step $sourceStep, $mzero, $piece+=, 1
  ld32step $destStep, $mzero, $piece+=, 1
.endm

.macro WHOLE_UNITS label, load, store, data
  ROUTINE \label
  rpt      $count, 1
  { \load  \data, $mzero, $source+=, $sourceStep; fnop }
  { \store \data, $mzero, $dest+=, $destStep;     fnop }
  NEXT_PIECE
.endm

// The smallest store is a word: flip those of its bits in which the old and new unit differ.
.macro PARTS_OF_WORDS label, load
  ROUTINE \label
  rpt      $count, 8
  { andc   $word, $dest, 3;                        fnop }
  { shl    $shift, $dest, 3;                       fnop }  // A shift uses the low five bits.
  { \load  $value, $mzero, $source+=, $sourceStep; fnop }
  { \load  $other, $mzero, $dest+=, $destStep;     fnop }
  { xor    $value, $value, $other;                 fnop }
  { shl    $value, $value, $shift;                 fnop }
  { ld32   $other, $word, 0;                       fnop }
  { xor    $other, $other, $value;                 fnop }
  { st32   $other, $word, 0;                       fnop }
  NEXT_PIECE
.endm

.worker
copy:
  get      $other, $WSR
  and      $other, $other, 7
  ld32     $piece, $mvertex_base, FIELD_table / 4
  ld32     $other, $piece, $other
  add      $piece, $piece, $other
  NEXT_PIECE

WHOLE_UNITS doubleWords, ld64step, st64step, $a0:1
WHOLE_UNITS words, ld32step, st32step, $a0
PARTS_OF_WORDS halfWords, ldz16step
PARTS_OF_WORDS bytes, ldz8step

// Each word is the top of one source word and the bottom of the next.
ROUTINE shiftedWords
  shl      $shift, $source, 3
  sub      $backShift, $mzero, $shift
  andc     $source, $source, 3
  ld32step $word, $mzero, $source+=, 1
  rpt      $count, 4
  { shr       $value, $word, $shift;        fnop }
  { ld32step  $word, $mzero, $source+=, 1;  fnop }
  { shl       $other, $word, $backShift;    fnop }
  { or        $value, $value, $other;       fnop }
  { stm32step $value, $dest+=, $destStep;   fnop }
  NEXT_PIECE

end:
  exitz    $mzero
