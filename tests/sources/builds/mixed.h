// One kernel that departs from LLVM's layout, among functions that must be compiled as they are without ldslower.
// The file that includes this one says how its language spells KERNEL, DEVICE, GLOBAL and SHARED.
KERNEL void two_tiles(GLOBAL int *values) {
  SHARED int first[256], second[256];
#include "../two-tiles.h"
}

KERNEL void one_tile(GLOBAL float *values, int count) {
  SHARED float tile[256];
  unsigned id = __builtin_amdgcn_workitem_id_x();
  float sum = 0;
  for (int step = 0; step < count; step++) {
    tile[id] = values[id + 256 * step];
    SYNCHRONISE();
    sum += tile[255 - id] * tile[id ^ 1];
    SYNCHRONISE();
  }
  values[id] = sum;
}

DEVICE __attribute__((noinline)) float residual(float a, float c) {
#pragma clang fp contract(off)
  return a * a - c;
}

KERNEL void arithmetic(GLOBAL float *values, float scale) {
  unsigned id = __builtin_amdgcn_workitem_id_x();
  float x = values[id], y = values[id + 64];
  values[id] = residual(x, y) / scale + (x < y ? x : y) - 0.0f * __builtin_sqrtf(x);
}

// The machine code of this kernel depends on the order of its values' uses.
KERNEL void branches(GLOBAL int *values, int rows, int columns) {
  int id = __builtin_amdgcn_workitem_id_x(), low = 0, high = 0;
  for (int row = 0; row < rows; row++) {
    for (int column = id; column < columns; column += 64) {
      int value = values[row * columns + column];
      if (value < 0) continue;
      if (value == id) break;
      if (value & 1) low += values[value + row];
      else if (value > high) high = values[column - row] + low;
      else values[column] = low;
    }
    if (low > 1000 && high < id) return;
  }
  values[id] = low - high;
}
