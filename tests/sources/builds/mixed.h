// One kernel that departs from LLVM's layout, among functions that must be compiled as they are without ldslower.
// The file that includes this one says how its language spells KERNEL, DEVICE, GLOBAL and SHARED.
KERNEL void two_tiles(GLOBAL int *values) {
  SHARED int first[256], second[256];
#include "../two-tiles.h"
}

// The machine code of this kernel depends on the order of its values' uses.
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
