// The supervisor's loop over a tile's vertex table, whose rows are (action, entry, state).
// A row's action is the address of the code below that deals with it, so that no row costs
// more than one branch. Each action loads the next row while it would otherwise wait.
//
// STACK_TOP is where a supervisor vertex's stack starts. The word there is ours.

.alias table,  $m0
.alias action, $m1
.alias entry,  $m2
.alias state,  $m3

.equ SYNC_WORKERS, 2
.equ SYNC_CHIP,    3

.macro LOAD_ROW row
  ld32    $action, $table, 3 * \row
  ld32    $entry, $table, 3 * \row + 1
  ld32    $state, $table, 3 * \row + 2
.endm

.macro NEXT_ROW
  LOAD_ROW 1
  add     $table, $table, 12
.endm

.supervisor
dispatch:
  LOAD_ROW 0
  br      $action

// A worker is always idle here: while all of them run, the supervisor gets no turn.
runOne:
  run     $entry, $state, 0
  NEXT_ROW
  br      $action

runAll:
  runall  $entry, $state, 0
wait:
  NEXT_ROW
  sync    SYNC_WORKERS
  br      $action

callOne:
  ldconst $sp, STACK_TOP
  setzi   $lr, returned
  st32    $table, $sp, 0
  mov     $m0, $state
  br      $entry
returned:
  ldconst $sp, STACK_TOP
  ld32    $table, $sp, 0
  NEXT_ROW
  br      $action

finish:
  sync    SYNC_CHIP
