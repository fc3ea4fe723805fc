// A read in assembly is judged like any other, and its result needs a wait.
// BUILD: gfx942 -O3, groups of 256
// FINDS wrong_banks: bank-conflict
// FINDS wrong_barrier: race
// FINDS wrong_wait: missing-wait

#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))
#define KERNEL(n) extern "C" __global__ __attribute__((amdgpu_flat_work_group_size(n, n))) void
#define INLINE static __device__ inline __attribute__((always_inline))
#define LDS __attribute__((address_space(3)))
typedef _Float16 h4 __attribute__((ext_vector_type(4)));
typedef float f4 __attribute__((ext_vector_type(4)));
INLINE int tid() { return __builtin_amdgcn_workitem_id_x(); }
INLINE int wave() { return __builtin_amdgcn_readfirstlane(tid() / 64); }
INLINE void sync() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}
template <bool SWIZZLE, bool BARRIER, bool WAIT> INLINE void gemm(float *in, float *out, int n) {
  __shared__ f4 tile[64 * 8];
  auto at = [](int row, int col) { return row * 8 + (SWIZZLE ? col ^ (row & 7) : col); };
  f4 acc = 0;
  for (int k = 0; k < n; ++k) {
    for (int i = tid(); i < 512; i += 256) tile[at(i / 8, i % 8)] = ((f4 *)in)[k * 512 + i];
    if (BARRIER) sync();
    f4 a;
    unsigned address = (unsigned)(unsigned long)(LDS f4 *)&tile[at(wave() * 16 + tid() % 16, tid() % 64 / 16)];
    asm volatile("ds_read_b128 %0, %1 offset:%2" : "=v"(a) : "v"(address), "i"(0) : "memory");
    if (WAIT) asm volatile("s_waitcnt lgkmcnt(0)" : "+v"(a)::"memory");
    acc += a;
    sync();
  }
  ((f4 *)out)[tid()] = acc;
}
KERNEL(256) right(float *in, float *out, int n) { gemm<true, true, true>(in, out, n); }
KERNEL(256) wrong_banks(float *in, float *out, int n) { gemm<false, true, true>(in, out, n); }
KERNEL(256) wrong_barrier(float *in, float *out, int n) { gemm<true, false, true>(in, out, n); }
KERNEL(256) wrong_wait(float *in, float *out, int n) { gemm<true, true, false>(in, out, n); }
