// The last one to three elements fall to the worker whose turn is next.
  and        $length, $length, 3
  cmpeq      $t, $grain, $grains
  mul        $t, $t, $length
  brz        $t, 4f
  ld64       $weights, $w, $grain  // Reading a little past the end is allowed.
  ld64       $deltas, $delta, $grain
  f16v4add   $sums, $weights, $deltas
  shl        $t, $grain, 3
  add        $length, $length, -2
  brneg      $length, 3f
  { st32step $a4, $w, $t+=, 1; mov $a4, $a5 }
  brz        $length, 4f
3:
  ldb16      $a5, $w, $t, 1  // The smallest store is a word: keep its other half.
  sort4x16lo $a4, $a4, $a5
  st32       $a4, $w, $t, 0
4:
