// One kernel with host code, for tests/toolchain/test_containers.py. It needs no ROCm.
struct dim3 {
  unsigned x, y, z;
};
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, unsigned long, void *);

extern "C" __attribute__((global)) void NAME(int *out) {
  __attribute__((shared)) volatile int tile[WORDS];
  tile[out[0]] = 1;
  out[1] = tile[out[2]];
}
