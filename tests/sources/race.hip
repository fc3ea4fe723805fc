// No barrier stands between the store and the load.
#include "group.h"

extern "C" __global__ __launch_bounds__(group_size) void hasty(int *values) {
  __shared__ int given[group_size];
  given[work_item()] = values[work_item()];
  values[work_item()] = given[group_size - 1 - work_item()];
}
