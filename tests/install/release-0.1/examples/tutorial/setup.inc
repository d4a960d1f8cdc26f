// w += delta, in halves. The state is the address of delta, then the address and length of w.
// A grain is four halves, and grain j goes to worker j mod CTXT_WORKERS.

.alias delta,  $m0
.alias w,      $m1
.alias length, $m2
.alias grains, $m3  // The whole ones.
.alias grain,  $m4  // This worker's next.
.alias t,      $m5

.alias weights, $a0:1
.alias deltas,  $a2:3
.alias sums,    $a4:5

.globl update
.align 8
update:
  ld32 $delta, $mvertex_base, 0
  ld32 $w, $mvertex_base, 1
  ld32 $length, $mvertex_base, 2
  shr  $grains, $length, 2
  get  $grain, $WSR
  and  $grain, $grain, 7  // The worker's number.
