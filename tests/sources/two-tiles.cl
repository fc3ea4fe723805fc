kernel void two_tiles(global int *values) {
  local int first[256], second[256];
#include "two-tiles.h"
}
