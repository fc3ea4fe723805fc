; The load and the read both lie in a library, which only LLVM's own pass would give the scopes that llc needs.
; Right: the kernel alone is refused, and with the library the read waits.
; RUN: split-file-22 %s %t && clang++-22 -x hip --offload-arch=gfx942 -nogpuinc -nogpulib -O2 --offload-device-only -S -emit-llvm -fgpu-rdc %t/k.hip -o %t/in.ll
; RUN: clang++-22 -x hip --offload-arch=gfx942 -nogpuinc -nogpulib -O2 --offload-device-only -S -emit-llvm -fgpu-rdc -DLIBRARY %t/k.hip -o %t/library.ll
; RUN: not ldslower %t/in.ll -o %t/out.ll 2>&1 | grep fetch_and_read && test ! -e %t/out.ll
; RUN: ldslower %t/in.ll %t/library.ll --verify none --out-dir %t/out
; RUN: llvm-link-22 %t/out/*.ll | opt-22 -S -O2 -o %t/linked.ll && emulate %t/linked.ll --numbers 0 --expect '2 * t'
;--- k.hip
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))
#define ITEM __builtin_amdgcn_workitem_id_x()
typedef __attribute__((address_space(1))) void *global_pointer;
typedef __attribute__((address_space(3))) void *lds_pointer;

extern "C" __device__ int fetch_and_read(int *in, int *tile);

#ifdef LIBRARY
extern "C" __device__ int fetch_and_read(int *in, int *tile) {
  __builtin_amdgcn_global_load_lds((global_pointer)(in + ITEM), (lds_pointer)tile, 4, 0, 0);
  return tile[ITEM];
}
#else
extern "C" __global__ __attribute__((amdgpu_flat_work_group_size(64, 64))) void k(int *out, int *in, int n) {
  __shared__ int tile[64], bias[64];
  bias[ITEM] = ITEM;
  out[ITEM] = fetch_and_read(in, tile) + bias[ITEM ^ n];
}
#endif
