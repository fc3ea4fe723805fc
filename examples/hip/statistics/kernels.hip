#include "../group.h"

#ifdef __CLANG_RDC__
__device__ int group_sum(int value) { return sum_in_lds(value); }
#endif

// One variable leaves nothing to gain, so this kernel stays as the compiler alone makes it.
extern "C" __global__ __launch_bounds__(group_size) void total(int *values) {
  values[work_item()] = group_sum(values[work_item()]);
}

extern "C" void launch_total(int *values) { total<<<1, group_size>>>(values); }
