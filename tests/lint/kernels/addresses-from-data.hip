// Addresses that come from data: tables and histograms that lack a barrier, and correct kernels that look like them.
// BUILD: gfx942 -O3, groups of 256
// FINDS table_is_read_too_early: race
// FINDS bins_are_cleared_too_late: race
// FINDS bins_are_read_too_early: race
// FINDS bins_are_not_atomic: race

#define KERNEL extern "C" __attribute__((global)) void
#define INLINE static __attribute__((device, always_inline))
#define SHARED __attribute__((shared))
#define T ((int)__builtin_amdgcn_workitem_id_x())

INLINE void sync() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

template <bool HasBarrier> INLINE void substitute(int *io, const int *values) {
  SHARED int table[256];
  table[T] = values[T];
  if (HasBarrier) sync();
  io[T] = table[io[T] & 255];
}

KERNEL table(int *io, const int *values) { substitute<true>(io, values); }
KERNEL table_is_read_too_early(int *io, const int *values) { substitute<false>(io, values); }

template <bool First, bool Second> INLINE void count(int *io) {
  SHARED int bins[256];
  bins[T] = 0;
  if (First) sync();
  __atomic_fetch_add(&bins[io[T] & 255], 1, __ATOMIC_RELAXED);
  if (Second) sync();
  io[T] = bins[T];
}

KERNEL histogram(int *io) { count<true, true>(io); }
KERNEL bins_are_cleared_too_late(int *io) { count<false, true>(io); }
KERNEL bins_are_read_too_early(int *io) { count<true, false>(io); }

// The data is less than 64, which the kernel does not show.
KERNEL each_wave_has_its_table(int *io, const int *values) {
  SHARED int tables[256];
  tables[T] = values[T];
  __builtin_amdgcn_wave_barrier();
  io[T] = tables[(T & ~63) + io[T]];
}

// The data never points into the half that is being filled.
KERNEL other_half_is_filled(int *io, const int *values) {
  SHARED int halves[512];
  halves[T] = values[T];
  sync();
  halves[256 + T] = values[256 + T];
  int found = halves[io[T] & 511];
  sync();
  io[T] = found + halves[511 - T];
}

KERNEL bins_are_not_atomic(int *io) {
  SHARED int bins[256];
  bins[T] = 0;
  sync();
  bins[io[T] & 255]++;
  sync();
  io[T] = bins[T];
}

// The data points only between the two halos.
KERNEL halos_are_filled(int *io, const int *values) {
  SHARED int row[384];
  row[64 + T] = values[64 + T];
  sync();
  if (T < 64) row[T] = values[T], row[320 + T] = values[320 + T];
  int found = row[io[T]];
  sync();
  io[T] = found + row[T] + row[T + 128];
}

// The data is a permutation of the upper half.
KERNEL upper_half_is_scattered(int *io, const int *slots) {
  SHARED int halves[512];
  halves[T] = io[T];
  halves[slots[T]] = io[T + 256];
  sync();
  io[T] = halves[255 - T] + halves[slots[255 - T]];
}
