; The same in HIP, with the callee in another module.
; Right: out[t] = 777 + t after LTO.
; RUN: split-file-22 %s %t
; RUN: clang-22 -x hip --cuda-device-only --offload-arch=gfx90a -nogpulib -nogpuinc -O2 -fgpu-rdc -S -emit-llvm %t/source.hip -o %t/a.ll && clang-22 -x hip --cuda-device-only --offload-arch=gfx90a -nogpulib -nogpuinc -O2 -fgpu-rdc -S -emit-llvm %t/source.hip -DLIB -o %t/b.ll
; RUN: ldslower %t/a.ll %t/b.ll --always-lower --out-dir %t/o && llvm-link-22 %t/o/*.ll | opt-22 -passes='lto<O2>' -amdgpu-internalize-symbols -S -o %t/linked.ll
; RUN: execute %t/linked.ll --dynamic 512 --expect '777 + t'
; RUN: emulate %t/linked.ll --dynamic 512 --expect '777 + t'

;--- source.hip
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))
__device__ void fill(int *b, int t);
#ifdef LIB
__device__ __attribute__((noinline)) void fill(int *b, int t) { b[t] = 777; }
#else
extern "C" __global__ void __attribute__((amdgpu_flat_work_group_size(1,64))) k(int *out, int *in, int n) {
  __shared__ int s[64];
  extern __shared__ int dyn[];
  int t = __builtin_amdgcn_workitem_id_x();
  s[t] = t;
  fill(dyn, t);
  out[t] = s[t + (n >> 8)] + dyn[t];
}
#endif
