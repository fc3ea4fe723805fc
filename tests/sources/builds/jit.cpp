// Under -fopenmp-target-jit this stays bitcode, and the build must say that it did not pass through ldslower.
void clear(int *values) {
#pragma omp target map(tofrom : values[0 : 1])
  values[0] = 0;
}
