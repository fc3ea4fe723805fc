// Lint must not advise longer rows here, since one direct load fills 8 of them. Its swizzle must mend the reads.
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
INLINE int place(int row, int column) { return COLUMN; }
INLINE void gemm(float *in, float *out, int n) {
  __shared__ f4 tile[32][8];
  f4 acc = 0;
  for (int k = 0; k < n; ++k) {
    float *from = in + (k * 256 + tid() / 8 * 8 + place(tid() / 8, tid() % 8)) * 4;
    __builtin_amdgcn_global_load_lds(from, (LDS void *)&tile[wave() * 8][0], 16, 0, 0);
    __builtin_amdgcn_s_waitcnt(0);
    sync();
    int row = wave() % 2 * 16 + tid() % 16;
    acc += tile[row][place(row, wave() / 2 * 4 + tid() % 64 / 16)];
    sync();
  }
  ((f4 *)out)[tid()] = acc;
}

KERNEL(256) k(float *in, float *out, int n) { gemm(in, out, n); }

