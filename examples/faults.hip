// Two kernels for `ldslower lint` to find fault with. Each is launched with 256 work-items.
#include "thinlto/device.h"

extern "C" __global__ void reverse(float *values, int tiles) {
  __shared__ float tile[256];
  int item = work_item();
  for (int at = item; at < tiles * 256; at += 256) {
    tile[item] = values[at];
    synchronise();
    values[at] = tile[255 - item];
  }
}

extern "C" __global__ void transpose(float *values) {
  __shared__ float tile[32][32];
  int x = work_item() % 32, y = work_item() / 32;
  for (int row = y; row < 32; row += 8)
    tile[row][x] = values[row * 32 + x];
  synchronise();
  for (int row = y; row < 32; row += 8)
    values[row * 32 + x] = tile[x][row];
}
