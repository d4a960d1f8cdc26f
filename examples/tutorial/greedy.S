// Wrong on purpose: it treats the last few elements as one more whole grain.
#include "setup.inc"
  add   $grains, $length, 3
  shr   $grains, $grains, 2
#include "simple_loop.inc"
  exitz $mzero
