#include "setup.inc"
#include "simple_loop.inc"
#include "tail.inc"
  exitz $mzero
