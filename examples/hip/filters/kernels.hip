#include "../group.h"

// Reverses the values, adds to each its neighbour, and subtracts the mean. Each of the three steps has a kilobyte
// of LDS, and is done with it before the next begins.
extern "C" __global__ __launch_bounds__(group_size) void mirror_and_smooth(int *values) {
  __shared__ int given[group_size], mirrored[group_size];
  unsigned id = work_item();
  given[id] = values[id];
  synchronise();
  int value = given[group_size - 1 - id];
  synchronise();

  mirrored[id] = value;
  synchronise();
  value += mirrored[(id + 1) % group_size];
  synchronise();

  values[id] = value - group_sum(value) / int(group_size);
}

extern "C" void launch_mirror_and_smooth(int *values) { mirror_and_smooth<<<1, group_size>>>(values); }
