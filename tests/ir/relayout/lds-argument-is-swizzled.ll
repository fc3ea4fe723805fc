; An OpenCL `local` argument is swizzled wherever the runtime puts it, and is shown by its place among the arguments.
; RUN: needs clang-22
; RUN: clang-22 -x cl -target amdgcn-amd-amdhsa -mcpu=gfx90a -nogpulib -O2 -S -emit-llvm %S/local-argument.cl -o %t.in.ll
; RUN: ldslower %t.in.ll --relayout -o %t.ll --report %t.txt && filecheck %s < %t.txt
; RUN: emulate %t.ll --before %t.in.ll --group 256 --numbers 12 --dynamic 4108 --cycles 0.07
; RUN: emulate %t.ll --before %t.in.ll --group 256 --numbers 0 --dynamic 4101
; CHECK: 'argument 3' is remapped
