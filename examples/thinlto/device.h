// What the HIP headers would provide, so that the example builds without ROCm.
#pragma once

#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __launch_bounds__(items) __attribute__((amdgpu_flat_work_group_size(1, items)))

constexpr unsigned group_size = 256;

__device__ inline unsigned work_item() { return __builtin_amdgcn_workitem_id_x(); }

__device__ inline void synchronise() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

// Every work-item of a group of `group_size` must call these together.
extern "C" __device__ int group_sum(int value);
extern "C" __device__ int sum_before(int value);
