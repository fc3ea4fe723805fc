; Ten loads each have scopes of their own, and llc 19 tracks only eight kinds of load.
; Right: the read waits.
; RUN: split-file-22 %s %t && clang++-19 -x hip --offload-arch=gfx942 -nogpuinc -nogpulib -O2 --offload-device-only -S -emit-llvm %t/k.hip -o %t/in.ll
; RUN: ldslower %t/in.ll --llc llc-19 -o %t/out.ll && emulate %t/out.ll --llc llc-19 --numbers 9 --expect '576 + t + (t ^ 9)'
;--- k.hip
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))
#define ITEM __builtin_amdgcn_workitem_id_x()
typedef __attribute__((address_space(3))) void *lds_pointer;
extern "C" __device__ void buffer_load_lds(__amdgpu_buffer_rsrc_t, lds_pointer, int, int, int, int, int)
    __asm("llvm.amdgcn.raw.ptr.buffer.load.lds");

static __device__ inline void fetch_row(int *__restrict__ in, const int *__restrict__ rows, int row, int *to) {
  auto buffer = __builtin_amdgcn_make_buffer_rsrc(in, 0, 16384, 0x20000);
  buffer_load_lds(buffer, (lds_pointer)to, 4, (rows[row] * 64 + ITEM) * 4, 0, 0, 0);
}

extern "C" __global__ __attribute__((amdgpu_flat_work_group_size(64, 64))) void k(int *out, int *in, const int *rows, int n) {
  __shared__ int tile[10][64], bias[64];
  bias[ITEM] = ITEM;
#pragma unroll
  for (int row = 0; row < 10; ++row) fetch_row(in, rows, row, tile[row]);
  out[ITEM] = tile[n][ITEM] + bias[ITEM ^ n];
}
