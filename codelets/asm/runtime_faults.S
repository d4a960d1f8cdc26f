// What a compiled function checks its frame against, and where code goes when it cannot go on.

.include "runtime.inc"

.weak __worker_stack_max_growth_plus_one
.weak __supervisor_stack_max_growth_plus_one, __supervisor_base
__worker_stack_max_growth_plus_one     = WORKER_STACK_BYTES + 1
__supervisor_stack_max_growth_plus_one = SUPERVISOR_STACK_BYTES + 1
__supervisor_base                      = STACK_TOP

ROUTINE _stackoverflow
  trap   0

ROUTINE abort
  trap   1

ROUTINE __divide_by_zero
  trap   2
