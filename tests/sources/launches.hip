// Each kernel is launched in another way. tests/builds/test_launches.py says what must be read of each.
#include "../../examples/hip/without_rocm.h"

#define hipLaunchKernelGGL(kernel, grid, group, bytes, stream, ...) kernel<<<grid, group, bytes, stream>>>(__VA_ARGS__)
#define KERNEL(name) extern "C" __global__ void name(float *data, int count) {}
extern "C" int hipFuncSetAttribute(const void *, int, int);
void elsewhere(const void *);
int ask();
int setting = 128;

KERNEL(literal) KERNEL(macro) KERNEL(wrapped) KERNEL(passed) KERNEL(looped) KERNEL(direct) KERNEL(chosen) KERNEL(nested)
KERNEL(inner) KERNEL(variable) KERNEL(changeable) KERNEL(escaping) KERNEL(tabled) KERNEL(bounded) KERNEL(between)
KERNEL(tested) KERNEL(large) KERNEL(idle)
template <int size> __global__ void instance(float *data) {}
struct Pair { long first, second; };
struct Empty {};
extern "C" __global__ void mixed(Pair pair, Empty empty, bool flag, int count, float *data) {}
void (*table[])(float *, int) = {tabled};

__attribute__((noinline)) static void wrapper(float *data, int group) { wrapped<<<1, group, 4 * group>>>(data, group); }
template <class Kernel> static void run(Kernel kernel, float *data) { kernel<<<1, 96>>>(data, 0); }
template <int size> static void run_instance(float *data) { instance<size><<<1, size>>>(data); }
static int launch_inner(float *data) { inner<<<1, 8>>>(data, 1); return 2; }
static void choose(float *data, int count) {
  if (count > 64) chosen<<<1, 256>>>(data, count);
  else chosen<<<1, 64>>>(data, count);
}

void constants(float *data, void **arguments) {
  hipFuncSetAttribute((const void *)literal, 8, 1024);
  literal<<<dim3(2, 3, 4), dim3(16, 8, 2), 512>>>(data, -1);
  hipLaunchKernelGGL(macro, dim3(7), dim3(32, 4), 0, 0, data, 5);
  wrapper(data, 64);
  wrapper(data, 128);
  run(passed, data);
  run_instance<32>(data);
  run_instance<512>(data);
  for (int group = 64; group <= 256; group *= 2) looped<<<1, group>>>(data, ask());
  hipLaunchKernel((const void *)direct, dim3(1), dim3(48), arguments, 16, nullptr);
  choose(data, 10);
  choose(data, 1000);
  nested<<<1, 16>>>(data, launch_inner(data));
  mixed<<<1, 1>>>({1, 2}, {}, true, 9, nullptr);
}

void unknowns(float *data, int count, int other) {
  variable<<<1, 64>>>(data, count);
  variable<<<1, count>>>(data, count);
  changeable<<<1, setting>>>(data, count);
  escaping<<<1, 64>>>(data, count);
  elsewhere((const void *)escaping);
  if (100000 <= ask()) large<<<1, 64, 100000>>>(data, count);
  tabled<<<1, 64>>>(data, count);
  if (count <= 64) bounded<<<1, 64>>>(data, count);
  else bounded<<<1, 256>>>(data, count);
  if (int size = ask(); size >= 8 && size < 100) between<<<1, 128>>>(data, size);
  if (int size = ask(); size * other < 64) tested<<<1, 64>>>(data, size);
}
