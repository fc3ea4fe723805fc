// A bare kernel needs no OpenMP runtime on the device.
void two_tiles(int *values) {
#pragma omp target teams ompx_bare num_teams(1) thread_limit(256) is_device_ptr(values)
  {
#ifdef __AMDGCN__
    static int __attribute__((address_space(3), loader_uninitialized)) first[256], second[256];
#include "two-tiles.h"
#else
    values[0] = 0;
#endif
  }
}
