; Two kernels whose frames shrink by reuse. Each source says what must stay aligned.
; RUN: needs clang-22
; RUN: compile() { clang-22 -x cl -cl-std=CL2.0 -target amdgcn-amd-amdhsa -mcpu=gfx942 -nogpulib -O2 -S -emit-llvm "$1" -o "$2"; }
; RUN: compile %S/lds-argument-less-aligned.cl %t.argument.ll
; RUN: cases %t.argument.ll --whole-program | filecheck %s --check-prefix=ARGUMENT
; RUN: compile %S/alignment-claim-behind-an-integer.cl %t.integer.ll
; RUN: cases %t.integer.ll --whole-program | filecheck %s --check-prefix=INTEGER

; ARGUMENT: llc: 1028 bytes
; INTEGER: k.bins at {{0|1024}}:
