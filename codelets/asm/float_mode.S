// Sets the floating-point mode of a tile. A launch copies $FP_ICTL to the worker's $FP_CTL.

.supervisor
setFloatMode:
  ld32 $m0, $m0, FIELD_control / 4
  put  $FP_ICTL, $m0
  br   $lr
