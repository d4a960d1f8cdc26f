// Wrong on purpose: it forgets the elements after the last whole grain.
#include "setup.inc"
#include "simple_loop.inc"
  exitz $mzero
