// `wrong` refills a stage that other waves still read. A counted wait makes the bare barrier right.
// BUILD: gfx942 -O3, groups of 256
// FINDS wrong: race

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
template <int STAGES> INLINE void stream(float *in, float *out, int n) {
  __shared__ float tile[STAGES][256];
  auto fetch = [&](int k) { __builtin_amdgcn_global_load_lds(in + k * 256 + tid(), (LDS void *)&tile[k % STAGES][wave() * 64], 4, 0, 0); };
  float sum = 0;
  fetch(0);
  for (int k = 0; k < n; ++k) {
    fetch(k + 1);
    __builtin_amdgcn_s_waitcnt(0x0071); // vmcnt(1) lgkmcnt(0)
    __builtin_amdgcn_s_barrier();
    sum += tile[k % STAGES][255 - tid()];
  }
  out[tid()] = sum;
}
KERNEL(256) right(float *in, float *out, int n) { stream<3>(in, out, n); }
KERNEL(256) wrong(float *in, float *out, int n) { stream<2>(in, out, n); }
