; Before LLVM 21, an OpenCL kernel of another module can call this one and pass it an array, which it then reads itself.
; Right: the argument is swizzled only where that cannot happen.
; RUN: split-file-22 %s %t
; RUN: for v in 19 22; do clang-$v -x cl -target amdgcn-amd-amdhsa -mcpu=gfx90a -nogpulib -O2 -S -emit-llvm %t/k.cl -o %t/$v.ll || exit; done
; RUN: ldslower %t/19.ll --relayout -v -o %t/out.ll 2>&1 | grep 'another module'
; RUN: ldslower %t/19.ll --relayout --whole-program -v -o %t/out.ll 2>&1 | grep remapped
; RUN: ldslower %t/22.ll --relayout -v -o %t/out.ll 2>&1 | grep remapped
;--- k.cl
kernel void fill(global int *p, local int *tile) {
  for (int i = __builtin_amdgcn_workitem_id_x(); i < 1024; i += 256) tile[i % 32 * 32 + i / 32] = i;
}
