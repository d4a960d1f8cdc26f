// Every worker rounds and masks random numbers. The testbench expects operands in $a0:3, the
// probability in $a6, and results in $a4:5.
.supervisor
main:
  setzi  $m1, 1 << 19                  // Round stochastically.
  put    $FP_ICTL, $m1
  setzi  $m1, worker
  runall $m1, $m0, 0
  sync   2
  sync   3

.worker
worker:
  setzi  $a6, 40000
  setzi  $m0, 99
again:
  f32v2grand $a0:1                     // Multiples of 1/32.
  f32v2grand $a2:3
  or         $a7, $azero, 0x3F700000   // 0.9375
  f32v2mul   $a0:1, $a7:B, $a0:1
  f32v2mul   $a0:1, $a0:1, $a0:1
  f32v2mul   $a2:3, $a0:1, $a2:3
  f32v4tof16 $a4:5, $a0:3
  f16v4rmask $a4:5, $a0:1, $a6
  f32v2rmask $a4:5, $a0:1, $a6
  brnzdec    $m0, again

  // Only a subnormal half needs the top 8 bits of its noise. Here are the first of those.
  or         $a0, $azero, 0x33C00000   // Halfway between the two smallest.
  mov        $a1, $a0
  or64       $a2:3, $a0:1, $azeros
  f32v4tof16 $a4:5, $a0:3
  exitz      $mzero
