; A load under a branch is read through a helper with a __restrict__ parameter. llc forgets scopes where paths join.
; Right: the read waits.
; RUN: split-file-22 %s %t && clang++-22 -x hip --offload-arch=gfx942 -nogpuinc -nogpulib -O2 --offload-device-only -S -emit-llvm %t/k.hip -o %t/in.ll
; RUN: ldslower %t/in.ll -o %t/out.ll && emulate %t/out.ll --numbers 0 --expect '64 + t'
;--- k.hip
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))
#define ITEM __builtin_amdgcn_workitem_id_x()
typedef __attribute__((address_space(1))) void *global_pointer;
typedef __attribute__((address_space(3))) void *lds_pointer;

static __device__ inline void fetch(int *from, int *to) {
  __builtin_amdgcn_global_load_lds((global_pointer)(from + ITEM), (lds_pointer)to, 4, 0, 0);
}
static __device__ inline void gather(int *in, const int *__restrict__ rows, int *to) { fetch(in + rows[1] * 64, to); }
static __device__ inline void emit(int *__restrict__ out, const int *tile) { out[ITEM] = tile[ITEM]; }

extern "C" __global__ __attribute__((amdgpu_flat_work_group_size(64, 64))) void k(int *out, int *in, int *rows, int n) {
  __shared__ int tile[64];
  if (n == 0) {
    gather(in, rows, tile);
  } else {
    fetch(in, tile);
    out[64] = 1;
  }
  emit(out, tile);
}
