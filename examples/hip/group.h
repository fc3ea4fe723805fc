#pragma once

#include "without_rocm.h"

constexpr unsigned group_size = 256;

// The sum of all work-items' values. Every work-item of the group must call it.
__device__ inline int sum_in_lds(int value) {
  __shared__ int partial[group_size];
  unsigned id = work_item();
  partial[id] = value;
  for (unsigned step = group_size / 2; step > 0; step /= 2) {
    synchronise();
    if (id < step) partial[id] += partial[id + step];
  }
  synchronise();
  int sum = partial[0];
  synchronise();
  return sum;
}

// Only relocatable device code can call a function of another file.
#ifdef __CLANG_RDC__
__device__ int group_sum(int value);
#else
__device__ inline int group_sum(int value) { return sum_in_lds(value); }
#endif
