// Correct kernels that look like faults, and the faults beside them.
// BUILD: gfx942 -O3, groups of 256
// FINDS returns_before_the_barrier: divergent-barrier
// FINDS loaded_count_guards_barriers: out-of-bounds
// FINDS trips_differ: divergent-barrier
// FINDS no_trip_no_barrier: race
// FINDS sum_is_never_cleared: uninitialized-read
// FINDS counter_is_never_cleared: uninitialized-read

#define KERNEL extern "C" __attribute__((global)) void
#define INLINE static __attribute__((device, always_inline))
#define SHARED __attribute__((shared))
#define LOCAL __attribute__((address_space(3)))
#define T ((int)__builtin_amdgcn_workitem_id_x())
#define GLOBAL_ID ((int)__builtin_amdgcn_workgroup_id_x() * 256 + T)
#define WAVE __builtin_amdgcn_readfirstlane(T / 64)

INLINE void sync() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

KERNEL argument_bounds_the_loop(int *io, int count) {
  SHARED int row[256 + 4];
  row[T] = io[T];
  if (T < 4) row[256 + T] = 0;
  sync();
  int sum = 0;
  for (int at = 0; at < count; at++) sum += row[T + at];
  io[T] = sum;
}
KERNEL global_id_is_the_index(int *io, int count) {
  SHARED int row[64];
  if (GLOBAL_ID < count) row[GLOBAL_ID] = io[T];
  sync();
  io[T] = row[0];
}
KERNEL local_id_is_tested_with_the_group(int *io, int count) {
  SHARED int row[64];
  if (T < count && __builtin_amdgcn_workgroup_id_x() == 0) row[T] = io[T];
  sync();
  io[T] = row[0];
}
KERNEL value_outside_is_dropped(int *io) {
  SHARED volatile int row[256];
  row[T] = io[T];
  sync();
  int next = row[T + 1];
  io[T] = T < 255 ? next : 0;
}
KERNEL argument_picks_the_finished_half(int *io, int half) {
  SHARED int rows[512];
  rows[256 + T] = io[T];
  sync();
  rows[T] = io[256 + T];
  io[T] = rows[half + T];
}

KERNEL data_bounds_each_row(int *io) {
  SHARED volatile int rows[256][3];
  int count = io[T];
#pragma nounroll
  for (int at = 0; at < count; at++) rows[T][at] = T;
  rows[T][0] = 0;
}

KERNEL loaded_count_bounds_the_slot(int *io, const int *counts) {
  SHARED int row[8];
#pragma nounroll
  for (int at = 0; at < counts[0]; at++) {
    if (T == 0) row[at] = io[at];
    sync();
  }
  io[T] = row[0];
}
KERNEL loaded_count_guards_barriers(int *io, const int *counts) {
  SHARED int row[255];
  for (int at = 0; at < counts[0]; at++) {
    row[T] = io[at * 256 + T];
    sync();
    io[at * 256 + T] = row[T / 2];
    sync();
  }
}

KERNEL returns_before_the_barrier(int *io, int count) {
  SHARED int row[256];
  if (GLOBAL_ID >= count) return;
  row[T] = io[GLOBAL_ID];
  sync();
  io[GLOBAL_ID] = row[255 - T];
}
KERNEL trips_differ(int *io) {
  SHARED int row[256];
  for (int at = T; at < 300; at += 256) {
    row[T] = io[at];
    sync();
    io[at] = row[T / 2];
    sync();
  }
}
KERNEL whole_waves_return(int *io) {
  SHARED int row[128];
  if (T >= 128) return;
  row[T] = io[T];
  sync();
  io[T] = row[127 - T];
}
KERNEL assertion_before_the_barrier(int *io, int count) {
  SHARED int row[256];
  if (T >= count) __builtin_trap();
  row[T] = io[T];
  sync();
  io[T] = row[255 - T];
}
KERNEL data_decides_for_all(int *io, int *flags) {
  SHARED int row[256];
  if (flags[T] & 1) return;
  row[T] = io[T];
  sync();
  io[T] = row[255 - T];
}

KERNEL no_trip_no_barrier(int *io, int trips) {
  SHARED int row[256];
  row[T] = io[T];
  for (int trip = 0; trip < trips; trip++) sync();
  io[T] = row[255 - T];
}
KERNEL one_flag_decides_twice(int *io, int *flags) {
  SHARED volatile int row[256];
  row[T] = io[T];
  if (flags[0] == 7) sync();
  io[T] = 0;
  if (flags[0] == 7) io[T] = row[255 - T];
}

KERNEL sum_is_never_cleared(int *io) {
  SHARED int sums[256];
  sums[T] += io[T];
  sync();
  io[T] = sums[255 - T];
}
KERNEL counter_is_never_cleared(int *io) {
  SHARED int count;
  __hip_atomic_fetch_add(&count, io[T], __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_WORKGROUP);
  sync();
  io[T] = count;
}
KERNEL padding_is_copied_and_dropped(int *io) {
  SHARED volatile int first[256], second[256];
  if (T < 200) first[T] = io[T];
  sync();
  second[T] = first[T];
  sync();
  io[T] = second[T % 200];
}
KERNEL written_for_other_data(int *io) {
  SHARED int row[256];
  if (io[T] > 5) row[T] = 1;
  sync();
  io[T] = row[255 - T];
}

KERNEL lanes_exchange_through_volatile(int *io) {
  SHARED volatile int row[256];
  row[T] = io[T];
  io[T] = row[T ^ 1];
}
KERNEL lanes_exchange_across_a_wave_barrier(int *io) {
  SHARED int row[256];
  row[T] = io[T];
  __builtin_amdgcn_wave_barrier();
  io[T] = row[T ^ 1];
}
