// Racy or unwritten bytes whose values are dropped later on, and a twin that keeps them.
// BUILD: gfx942 -O3, groups of 256
// FINDS last_lane_is_taken: race

#define KERNEL extern "C" __attribute__((global)) void
#define INLINE static __attribute__((device, always_inline))
#define SHARED __attribute__((shared))
#define T __builtin_amdgcn_workitem_id_x()
#define GROUP __builtin_amdgcn_workgroup_id_x()

INLINE void sync() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

template <int Taker> INLINE void sum_rows(float *io) {
  SHARED volatile float sums[256 + 32];
  if (T < 32) sums[256 + T] = 0;
  sync();
  float sum = io[T];
  sums[T] = sum;
#pragma unroll
  for (int step = 16; step; step /= 2) sums[T] = sum = sum + sums[T + step];
  if (T % 32 == Taker) io[T] = sums[T];
}

KERNEL first_lane_is_taken(float *io) { sum_rows<0>(io); }
KERNEL last_lane_is_taken(float *io) { sum_rows<31>(io); }

KERNEL bit_fields(unsigned *io) {
  struct Pair { unsigned low : 12, high : 20; };
  SHARED Pair pairs[256];
  pairs[T].low = io[T];
  sync();
  pairs[T].high = io[T + 256];
  sync();
  io[T] = pairs[255 - T].low + pairs[255 - T].high;
}
