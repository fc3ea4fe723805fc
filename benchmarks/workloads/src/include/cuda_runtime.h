// The part of CUDA's runtime that ViennaCL names, in terms of HIP.
#pragma once
#include <hip/hip_runtime.h>

#define cudaDeviceSynchronize hipDeviceSynchronize
#define cudaError_t hipError_t
#define cudaFree hipFree
#define cudaGetDevice hipGetDevice
#define cudaGetDeviceProperties hipGetDeviceProperties
#define cudaGetErrorString hipGetErrorString
#define cudaGetLastError hipGetLastError
#define cudaMalloc hipMalloc
#define cudaMemcpy hipMemcpy
#define cudaMemcpyAsync hipMemcpyAsync
#define cudaMemcpyDeviceToDevice hipMemcpyDeviceToDevice
#define cudaMemcpyDeviceToHost hipMemcpyDeviceToHost
#define cudaMemcpyHostToDevice hipMemcpyHostToDevice
#define cudaSuccess hipSuccess
#define cudaError hipError_t
#define cudaDeviceProp hipDeviceProp_t

// ViennaCL marks its shared functions only under this name.
#define __CUDACC__

// HIP's blockDim.x is an object that converts to a number, which makes a call to min ambiguous.
__device__ inline unsigned min(unsigned left, decltype(blockDim.x) right) {
  return left < right ? left : unsigned(right);
}
