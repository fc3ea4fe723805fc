#include "device.h"

// The sum of all work-items' values. `noinline` stands for a function too large for ThinLTO to import.
extern "C" __device__ __attribute__((noinline)) int group_sum(int value) {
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
