// The textbook transpose, without the extra column that its tile should have. See docs/relayout.md.
#include "hip/without_rocm.h"

constexpr unsigned side = 32, rows_at_once = 8;

// Both sizes are multiples of 32.
extern "C" __global__ __launch_bounds__(side * rows_at_once) void transpose(float *out, const float *in,
                                                                            unsigned width, unsigned height) {
  __shared__ float tile[side][side];
  unsigned x = work_item() % side, y = work_item() / side;
  unsigned left = __builtin_amdgcn_workgroup_id_x() * side, top = __builtin_amdgcn_workgroup_id_y() * side;
  for (unsigned row = 0; row < side; row += rows_at_once) tile[y + row][x] = in[(top + y + row) * width + left + x];
  synchronise();
  for (unsigned row = 0; row < side; row += rows_at_once) out[(left + y + row) * height + top + x] = tile[x][y + row];
}
