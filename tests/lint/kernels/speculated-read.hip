// LLVM hoists the guarded read of part[0]. The other work-items drop its value, so they do not race.
// BUILD: gfx942 -O3, groups of 256

// The few HIP names that this file needs, so that it compiles with -nogpuinc -nogpulib.
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))
#define TID __builtin_amdgcn_workitem_id_x()
#define SYNC() (__builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup"), __builtin_amdgcn_s_barrier(), __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup"))
struct dim3 { unsigned x, y, z; constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {} };
extern "C" int __hipPushCallConfiguration(dim3, dim3, unsigned long = 0, void * = 0);
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, unsigned long, void *);

__device__ static void total(int *mine) {
  __shared__ int part[256];
  part[TID] = *mine;
  SYNC();
  for (unsigned step = 128; step; step /= 2) {
    if (TID < step) part[TID] += part[TID + step];
    SYNC();
  }
  if (TID == 0) *mine = part[0];  // only work-item 0 reads, and only it writes part[0] next
}
__global__ void two_sums(const int *in, int *out) {
  int a = in[TID], b = in[256 + TID];
  total(&a);
  total(&b);
  if (TID == 0) out[0] = a * b;
}
