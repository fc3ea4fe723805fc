// No layout fits this array into 64 KiB.
#include "group.h"

__global__ void greedy(int *values) {
  __shared__ int all[20000];
  all[values[0]] = work_item();
  synchronise();
  values[1] = all[values[2]];
}
