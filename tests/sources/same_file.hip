// Both launches are literals in this file. `correct` must have no finding, and the race in `racy` must be an error.
#include "../../examples/hip/without_rocm.h"

extern "C" __global__ void correct(float *data) {
  __shared__ float row[16];
  row[work_item()] = data[work_item()];
  synchronise();
  data[work_item()] = row[15 - work_item()];
}

extern "C" __global__ void racy(float *data) {
  __shared__ float row[256];
  row[work_item()] = data[work_item()];
  data[work_item()] = row[255 - work_item()];
}

void host(float *data) {
  correct<<<1, 16>>>(data);
  racy<<<1, 256>>>(data);
}
