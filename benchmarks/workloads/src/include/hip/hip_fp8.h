// The 8-bit floats of HIP 6, as far as ggml names them. Only gfx942 has the conversion, and only there is it used.
#pragma once
#include <hip/hip_runtime.h>

struct __hip_fp8_e4m3 {
  unsigned char __x;
  __device__ explicit __hip_fp8_e4m3(float);
};
#ifdef __gfx942__
struct __hip_fp8_e4m3_fnuz {
  unsigned char __x;
  __device__ operator float() const { return __builtin_amdgcn_cvt_f32_fp8(__x, 0); }
};
#endif
