// What ggml uses of HIP 6 and Debian's HIP 5.2 lacks. A wave runs in step, so the lane masks are not needed.
#pragma once
#include <hip/hip_runtime.h>
#include <hip/hip_fp16.h>

// Shuffles any 32-bit value, such as a pair of halves, as an int.
template <class T> __device__ inline T __shfl_xor_sync(unsigned long, T value, int lanes, int width = warpSize) {
  if constexpr (sizeof(T) == sizeof(int)) {
    int bits;
    __builtin_memcpy(&bits, &value, sizeof bits);
    bits = __shfl_xor(bits, lanes, width);
    __builtin_memcpy(&value, &bits, sizeof bits);
    return value;
  } else {
    return __shfl_xor(value, lanes, width);
  }
}
#define __shfl_sync(mask, ...) __shfl(__VA_ARGS__)
#define __shfl_up_sync(mask, ...) __shfl_up(__VA_ARGS__)
#define __ballot_sync(mask, predicate) __ballot(predicate)
#define __all_sync(mask, predicate) __all(predicate)
#define __any_sync(mask, predicate) __any(predicate)

__device__ inline __half __hmax(__half left, __half right) {
  return __half_raw{__builtin_fmaxf16(__half_raw(left).data, __half_raw(right).data)};
}
