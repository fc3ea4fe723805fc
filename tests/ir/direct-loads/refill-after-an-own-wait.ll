; The kernel waits for both halves of an array, and then fills the first again.
; Right: its wait does not count for the last read.
; RUN: split-file-22 %s %t && clang++-22 -x hip --offload-arch=gfx942 -nogpuinc -nogpulib -O2 --offload-device-only -S -emit-llvm %t/k.hip -o %t/in.ll
; RUN: ldslower %t/in.ll --verify none -o %t/out.ll
; RUN: emulate %t/out.ll --dynamic 512 --numbers 0 --expect '2 * (3 * t + 193 + t // 2)'
;--- k.hip
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))
#define T __builtin_amdgcn_workitem_id_x()
#define KERNEL(n) extern "C" __global__ __attribute__((amdgpu_flat_work_group_size(n, n))) void
#define SYNC() do{__builtin_amdgcn_fence(__ATOMIC_RELEASE,"workgroup");__builtin_amdgcn_s_barrier();__builtin_amdgcn_fence(__ATOMIC_ACQUIRE,"workgroup");}while(0)
#define FILL(from,to) __builtin_amdgcn_global_load_lds((__attribute__((address_space(1))) void*)(from),(__attribute__((address_space(3))) void*)(to),4,0,0)
#define WAIT(n) __builtin_amdgcn_s_waitcnt(0xF70|(n))

static __device__ __attribute__((noinline)) int twice(int x) { return 2 * x; }
KERNEL(64) k(int *out, int *in, int n) {
  __shared__ int bias[64];
  extern __shared__ int row[];
  bias[T] = T;
  FILL(in + T, row);
  FILL(in + 64 + T, row + 64);
  WAIT(0);
  int x = row[T] + row[64 + T];
  __builtin_amdgcn_s_waitcnt(0xC07F);
  FILL(in + 128 + T, row);
  out[T] = twice(x + row[1 + T / 2] + bias[T ^ n]);
}
