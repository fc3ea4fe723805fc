// A library with -DLIBRARY, and else a kernel that calls it, and that needs 1,024 bytes of LDS instead of 2,048.
#ifdef LIBRARY
int next(int value) { return value + 1; }
#else
int next(int value);
kernel void two_tiles(global int *values) {
  local int first[256], second[256];
#include "../two-tiles.h"
  values[id] += next(values[256]);
}
#endif
