.allow_optimizations
.alias data, $a0:1
.section .text.loop, "ax"
.align 8
start: get $m1, $WSR
  setzi $a2, 1.5h
  { rpt $m1, (2f - 1f) / 8 - 1; fnop }
1: { ld64step $data, $mzero, $m0+=, -1; f16v4mul $a4:5, $a2:BL, $data }
2: ld64a32 $aq1, $m0++, $m1, $m2
  uput $FP_CTL, $azero
  brnzdec $m1, start
.supervisor
  runall $m0, $m1, 0; sync 2; br $lr
