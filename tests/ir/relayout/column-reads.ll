; The tile of lint's example, written by rows and read by columns. A longer stride mends it, with no further step.
; RUN: ldslower %S/../lint/column-reads-hit-one-bank.ll --mcpu gfx90a --relayout -v -o %t.ll 2>&1 | filecheck %s
; RUN: emulate %t.ll --before %S/../lint/column-reads-hit-one-bank.ll --mcpu gfx90a --group 32x32 --cycles 0.07
; RUN: not holds 'shr\|div' %t.ll
; CHECK: 64 LDS cycles{{.*}}1056{{.*}}@tile is remapped{{.*}}4 bytes{{.*}}128
