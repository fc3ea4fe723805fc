// The bfloat16 types of HIP 6, on clang's own __bf16.
#pragma once
#include <hip/hip_runtime.h>

struct __hip_bfloat16 {
  __bf16 value;
  __hip_bfloat16() = default;
  __host__ __device__ __hip_bfloat16(float from) : value(from) {}
  __host__ __device__ operator float() const { return value; }
};
struct alignas(4) __hip_bfloat162 {
  __hip_bfloat16 x, y;
};

__host__ __device__ inline __hip_bfloat16 __float2bfloat16(float from) { return from; }
__host__ __device__ inline float __bfloat162float(__hip_bfloat16 from) { return from; }
__host__ __device__ inline __hip_bfloat16 __low2bfloat16(__hip_bfloat162 pair) { return pair.x; }
__host__ __device__ inline __hip_bfloat16 __high2bfloat16(__hip_bfloat162 pair) { return pair.y; }
__host__ __device__ inline __hip_bfloat162 __float22bfloat162_rn(float2 pair) { return {pair.x, pair.y}; }
