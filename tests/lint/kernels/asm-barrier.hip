// A barrier in assembly, or a bare one after a wait for LDS, is as good as a fenced one.
// BUILD: gfx942 -O3, groups of 256
// FINDS wrong_asm: race
// FINDS wrong_waitcnt: race
// FINDS wrong_bare: unfenced-barrier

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
template <int MODE> INLINE void barrier() {
  if (MODE == 0) asm volatile("s_waitcnt lgkmcnt(0)\n s_barrier" ::: "memory");
  if (MODE == 1) { __builtin_amdgcn_s_waitcnt(0xc07f); __builtin_amdgcn_s_barrier(); }
  if (MODE == 2) __builtin_amdgcn_s_barrier();
}
template <int MODE, bool SECOND> INLINE void reverse(float *in, float *out, int n) {
  __shared__ float tile[256];
  float sum = 0;
  for (int k = 0; k < n; ++k) {
    tile[tid()] = in[k * 256 + tid()];
    barrier<MODE>();
    sum += tile[255 - tid()];
    if (SECOND) barrier<MODE>();
  }
  out[tid()] = sum;
}
KERNEL(256) right_asm(float *in, float *out, int n) { reverse<0, true>(in, out, n); }
KERNEL(256) wrong_asm(float *in, float *out, int n) { reverse<0, false>(in, out, n); }
KERNEL(256) right_waitcnt(float *in, float *out, int n) { reverse<1, true>(in, out, n); }
KERNEL(256) wrong_waitcnt(float *in, float *out, int n) { reverse<1, false>(in, out, n); }
KERNEL(256) wrong_bare(float *in, float *out, int n) { reverse<2, true>(in, out, n); }
