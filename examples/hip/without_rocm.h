// What the HIP headers would declare, so that the example builds without ROCm.
#pragma once

#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __launch_bounds__(items) __attribute__((amdgpu_flat_work_group_size(1, items)))

struct dim3 {
  unsigned x, y, z;
  constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
};

// The compiler turns `kernel<<<...>>>(...)` into calls of these. The program that loads the library supplies them.
extern "C" int __hipPushCallConfiguration(dim3 grid, dim3 group, __SIZE_TYPE__ lds = 0, void *stream = nullptr);
extern "C" int hipLaunchKernel(const void *kernel, dim3 grid, dim3 group, void **arguments, __SIZE_TYPE__ lds,
                               void *stream);

__device__ inline unsigned work_item() { return __builtin_amdgcn_workitem_id_x(); }

__device__ inline void synchronise() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}
