#include "../two-tiles.cpp"

void scale(float *values, float factor) {
#pragma omp target teams ompx_bare num_teams(1) thread_limit(256) is_device_ptr(values)
  values[0] = values[1] * factor - values[2];
}
