.globl table
.data
.p2align 2
table: .int entry + 4, -1
.byte 1; .half 2; .quad 052
.float -1.5e3, inf
.asciz "a\n\x41"
.space 3, 7
.global entry
entry: setzi $m0, table
.include "2"
  call $lr, entry
