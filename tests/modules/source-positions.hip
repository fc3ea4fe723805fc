// Each line that a test looks for ends in a comment that names it.
#define DEVICE __attribute__((device))
#define SHARED __attribute__((shared))

DEVICE static inline __attribute__((always_inline)) void put(float *tile, int at, float value) {
  tile[at] = value;  // store
}

extern "C" __attribute__((global)) void smooth(float *values, const int *order) {  // kernel
  SHARED float tile[256];  // tile
  SHARED float sums[256];  // sums
  float window[40];  // window
  float *cursor = window;
  int item = __builtin_amdgcn_workitem_id_x();
  put(tile, item, values[item]);  // call
  __builtin_amdgcn_s_barrier();
  for (int step = 0; step < order[0]; ++step) cursor[order[step]] = tile[order[item + step]];
  sums[item] = window[order[item]];
  values[item] = sums[order[item]];
}
