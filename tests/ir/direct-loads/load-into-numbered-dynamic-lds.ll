; Dynamic LDS becomes a number, since the kernel calls a function. llc takes the load to write only row[0].
; Right: the read waits.
; RUN: split-file-22 %s %t && clang++-22 -x hip --offload-arch=gfx942 -nogpuinc -nogpulib -O2 --offload-device-only -S -emit-llvm %t/k.hip -o %t/in.ll
; RUN: ldslower %t/in.ll -o %t/out.ll && emulate %t/out.ll --dynamic 256 --numbers 0 --expect '2 * (1 + t // 2 + t)'
;--- k.hip
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))
#define ITEM __builtin_amdgcn_workitem_id_x()
typedef __attribute__((address_space(1))) void *global_pointer;
typedef __attribute__((address_space(3))) void *lds_pointer;

static __device__ __attribute__((noinline)) int twice(int x) { return 2 * x; }

extern "C" __global__ __attribute__((amdgpu_flat_work_group_size(64, 64))) void k(int *out, int *in, int n) {
  __shared__ int bias[64];
  extern __shared__ int row[];
  bias[ITEM] = ITEM;
  __builtin_amdgcn_global_load_lds((global_pointer)(in + ITEM), (lds_pointer)row, 4, 0, 0);
  out[ITEM] = twice(row[1 + ITEM / 2] + bias[ITEM ^ n]);
}
