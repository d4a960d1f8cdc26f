  bri      2f
1:
  ld64     $weights, $w, $grain
  ld64     $deltas, $delta, $grain
  f16v4add $sums, $weights, $deltas  // With stochastic rounding on, this draws once.
  st64     $sums, $w, $grain
  add      $grain, $grain, CTXT_WORKERS
2:
  cmpult   $t, $grain, $grains
  brnz     $t, 1b
