#include "../hip/without_rocm.h"

constexpr unsigned width = 256;

// Replaces each value of a row with the mean of itself and its right neighbour. It has a bug: see the walk-through.
extern "C" __global__ __launch_bounds__(width) void smooth(float *rows, unsigned count) {
  __shared__ float row[width];
  unsigned id = work_item();
  for (unsigned index = 0; index < count; ++index) {
    row[id] = rows[index * width + id];
    synchronise();
    rows[index * width + id] = (row[id] + row[(id + 1) % width]) / 2;
  }
}

extern "C" void launch_smooth(float *rows, unsigned count) { smooth<<<1, width>>>(rows, count); }
