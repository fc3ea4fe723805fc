#include "../../../examples/hip/without_rocm.h"
#define KERNEL extern "C" __attribute__((global))
#define DEVICE extern "C" __attribute__((device))
#define GLOBAL
#define SHARED __attribute__((shared))
#include "mixed.h"
