// ldslower refuses a global constructor that reaches LDS, because the kernel that calls it has no frame.
#include "two-tiles.cl"

global int first_values[256];

__attribute__((constructor)) void prepare(void) { two_tiles(first_values); }
