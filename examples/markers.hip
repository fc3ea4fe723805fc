// Two tiles take turns in a loop. Which bytes a trip writes depends on the data, so only markers can say that
// no value is carried from one trip to the next.
#include "thinlto/device.h"

extern "C" __device__ void lds_start(void *variable) __asm__("ldslower.lifetime.start");
extern "C" __device__ void lds_end(void *variable) __asm__("ldslower.lifetime.end");

// `order` is a permutation of each tile's 256 places.
extern "C" __global__ void permute_twice(float *values, const int *order, int tiles) {
  __shared__ float first[256], second[256];
  int item = work_item();
  for (int tile = 0; tile < tiles; ++tile) {
    int at = tile * 256 + item;
    lds_start(first);
    first[order[at]] = values[at];
    synchronise();
    float value = first[item];
    lds_end(first);
    synchronise();

    lds_start(second);
    second[order[at]] = value;
    synchronise();
    values[at] = second[item];
    lds_end(second);
    synchronise();
  }
}
