#include "device.h"

// The sum of the values of all earlier work-items.
extern "C" __device__ __attribute__((noinline)) int sum_before(int value) {
  __shared__ int running[group_size];
  unsigned id = work_item();
  int sum = value;
  for (unsigned step = 1; step < group_size; step *= 2) {
    running[id] = sum;
    synchronise();
    if (id >= step) sum += running[id - step];
    synchronise();
  }
  return sum - value;
}
