; One callee changes in place. The exported one is copied, and the copy cannot share its subprogram.
; Right: the same frame with debug information as without, with LLVM 19 and 22.
; RUN: split-file-22 %s %t
; RUN: for clang in clang-19 clang-22; do for g in -g -g0; do $clang -x cl -target amdgcn-amd-amdhsa -mcpu=gfx90a -nogpulib -O2 $g -S -emit-llvm %t/k.cl -o - | ldslower - --llc llc-${clang#clang-} -o %t/out.ll && filecheck %s < %t/out.ll || exit; done; done

; CHECK: "amdgpu-lds-size"="1280"

;--- k.cl
__attribute__((noinline)) static float pick(float *a, int i) { return a[i & 3]; }
__attribute__((noinline)) float exported(float *a, int i) { float sum = 0; for (; i; --i) sum += a[i & 3]; return sum; }
__attribute__((reqd_work_group_size(64, 1, 1))) kernel void k(global float *p) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  float a[4] = {p[t], p[t + 1], p[t + 2], p[t + 3]};
  p[t] = pick(a, t) + exported(a, t);
}
