#include "device.h"

// Subtracts the mean from each value.
extern "C" __global__ __launch_bounds__(group_size) void centre(int *values) {
  int value = values[work_item()];
  values[work_item()] = value - group_sum(value) / int(group_size);
}

// Moves the positive values to the front, in order, and fills the rest with zeros.
extern "C" __global__ __launch_bounds__(group_size) void compact(int *values) {
  __shared__ int kept[group_size];
  unsigned id = work_item();
  int value = values[id];
  int place = sum_before(value > 0);
  if (value > 0) kept[place] = value;
  unsigned count = group_sum(value > 0);
  values[id] = id < count ? kept[id] : 0;
}
