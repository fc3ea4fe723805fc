// Kernels with faults and without. tests/lint/test_lint.py compiles them at -O0 and -O2, and also lowers them.
// A comment of the form `expect: RULE` marks the line of a finding. No other line may have one.
#define GROUP(x, y) __attribute__((reqd_work_group_size(x, y, 1)))
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)
#define ID ((int)get_local_id(0))

kernel GROUP(256, 1) void read_after_write(global int *io) {
  local int tile[256];
  tile[ID] = io[ID];
  io[ID] = tile[255 - ID]; // expect: race
}

kernel GROUP(256, 1) void fenced(global int *io) {
  local int tile[256];
  tile[ID] = io[ID];
  SYNC;
  io[ID] = tile[255 - ID];
}

kernel GROUP(256, 1) void within_a_wave(global int *io) {
  local int tile[256];
  tile[ID] = io[ID];
  io[ID] = tile[ID ^ 1]; // expect: lane-race
}

kernel GROUP(256, 1) void many_writers(global int *io) {
  local int last;
  last = io[ID]; // expect: race
  SYNC;
  io[ID] = last;
}

kernel GROUP(256, 1) void writers_of_one_value(global int *io, int n) {
  local volatile int flag, count, shared;
  flag = 1;
  count = n * 2;
  shared = io[7];
  int own = flag;
  SYNC;
  io[ID] = own + count + shared;
}

kernel GROUP(256, 1) void atomics(global int *io) {
  local atomic_int sum;
  if (ID == 0)
    *(local int *)&sum = 0;
  SYNC;
  __opencl_atomic_fetch_add(&sum, ID, memory_order_relaxed, memory_scope_work_group);
  io[ID] = __opencl_atomic_load(&sum, memory_order_relaxed, memory_scope_work_group);
}

kernel GROUP(256, 1) void scatter_by_data(global int *io) {
  local int tile[256];
  tile[io[ID] & 255] = ID;
  SYNC;
  io[ID] = tile[ID];
}

kernel GROUP(256, 1) void finder_writes(global int *io, int key) {
  local volatile int place;
  if (io[ID] == key)
    place = ID;
  SYNC;
  io[ID] = place;
}

kernel GROUP(256, 1) void partitioned_by_an_argument(global int *io, local int *all, int n) {
  all[ID] = io[ID];
  all[n + ID] = -ID;
  SYNC;
  io[ID] = all[255 - ID];
}

kernel GROUP(128, 1) void spins_on_a_flag(global int *io) {
  local volatile int ready, message;
  if (ID == 0)
    ready = 0;
  SYNC;
  if (ID == 0) {
    message = io[0];
    ready = 1;
  } else if (ID == 64) {
    while (!ready) {
    }
    io[1] = message;
  }
}

kernel GROUP(128, 1) void waves_meet_at_different_barriers(global int *io) {
  local volatile int tile[64];
  if (ID < 64) {
    SYNC;
    io[ID] = tile[ID];
  } else {
    tile[ID - 64] = io[ID];
    SYNC;
  }
}

__attribute__((noinline)) int sum_of(int value, volatile int *room) {
  room[ID] = value; // expect: race
  SYNC;
  for (int step = 128; step; step /= 2) {
    if (ID < step)
      room[ID] += room[ID + step];
    SYNC;
  }
  return room[0];
}

kernel GROUP(256, 1) void two_reductions_through_a_flat_pointer(global int *io) {
  local int room[256];
  io[ID] = sum_of(io[ID], room) + sum_of(io[ID + 256], room);
}

kernel GROUP(256, 1) void behind_a_guard_on_floats(global float *io, float limit) {
  local float tile[256];
  if (io[1000] * limit != 3.5f)
    return;
  tile[ID] = io[ID];
  io[ID] = tile[255 - ID]; // expect: race
}

kernel GROUP(256, 1) void halo_too_short(global int *io) {
  local int tile[256];
  tile[ID] = io[ID];
  SYNC;
  io[ID] = tile[ID + 1]; // expect: out-of-bounds
}

kernel GROUP(256, 1) void bounded_by_an_argument(global int *io, int n) {
  local int tile[100];
  if (ID < n)
    tile[ID] = io[ID];
  SYNC;
  io[ID] = tile[n];
}

kernel GROUP(16, 16) void array_of_structs(global float *io) {
  local struct { float x, y, z, w, rest[4]; } points[256];
  int id = get_local_id(1) * 16 + ID;
  points[id].x = io[id]; // expect: bank-conflict
  SYNC;
  io[id] = points[0].x;
}

kernel GROUP(256, 1) void table_read_by_data(global int *io) {
  local int table[1024];
  for (int at = ID; at < 1024; at += 256)
    table[at] = io[at];
  SYNC;
  io[ID] = table[io[ID] & 1023] + table[io[ID + 256] & 1023] + table[io[ID + 512] & 1023];
}

kernel GROUP(256, 1) void fenced_for_global_memory_only(global int *io) {
  local volatile int tile[256];
  tile[ID] = io[ID];
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup", "global");
  __builtin_amdgcn_s_barrier(); // expect: unfenced-barrier
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup", "global");
  io[ID] = tile[255 - ID];
}

kernel GROUP(256, 1) void trips_are_a_ratio_of_arguments(global int *io, int batches, int tokens) {
  local int tile[256];
  for (int token = 0; token < tokens / batches; ++token) {
    tile[ID] = io[token * 256 + ID]; // expect: race
    SYNC;
    io[token * 256 + ID] = tile[255 - ID];
  }
}

kernel GROUP(256, 1) void branches_on_volatile_data(global int *io) {
  local volatile int tile[256];
  tile[ID] = io[ID];
  for (int step = 128; step; step /= 2) {
    SYNC;
    if (ID < step && tile[ID] < tile[ID + step])
      io[ID] = step;
    if (ID < step)
      tile[ID] = tile[ID + step];
  }
  io[ID] = tile[0]; // expect: race
}

kernel GROUP(64, 1) void last_trip_is_one_too_many(global int *io) {
  local volatile int tile[100];
#pragma nounroll
  for (int at = 0; at <= 100; ++at)
    tile[at] = at; // expect: out-of-bounds unless lowered
}

kernel void strides_by_its_real_size(global int *io) {
  local int tile[1024];
#pragma nounroll
  for (int at = ID; at < 1024; at += 64)
    tile[at] = io[at] + ID;
  io[ID] = tile[1023 - ID]; // expect: lane-race
}

kernel void needs_rows_of_32(global int *io) {
  local int tile[8][32];
  tile[get_local_id(1)][ID] = io[ID];
  SYNC;
  io[ID] = tile[7 - get_local_id(1)][ID];
}

kernel GROUP(256, 1) void only_whole_tiles_race(global int *io, int count) {
  local volatile int tile[256];
  if (count > 8192) {
    tile[ID] = io[ID];
    io[ID] = tile[255 - ID]; // expect: race
  } else {
    tile[255 - ID] = io[ID];
    SYNC;
    io[ID + 256] = tile[ID];
  }
}

__attribute__((noinline)) int next_place(local atomic_int *count) {
  return __opencl_atomic_fetch_add(count, 1, memory_order_relaxed, memory_scope_work_group); // expect: race
}

kernel GROUP(256, 1) void counter_is_cleared_too_late(global int *io) {
  local atomic_int last;
  if (ID == 0)
    *(local int *)&last = 0;
  if (io[ID] > 0)
    io[256 + next_place(&last)] = ID;
}

kernel GROUP(256, 1) void short_halo(global int *io) {
  local int tile[256];
  tile[ID] = io[ID];
  SYNC;
  io[ID] = tile[ID + 1]; // expect: out-of-bounds
}

kernel GROUP(256, 1) void launched_as_one_group(global int *io) {
  local int tile[256];
  int id = get_group_id(0) * 256 + ID;
  tile[id] = io[id];
  io[id] = tile[255 - ID]; // expect: race
}

kernel GROUP(256, 1) void only_the_last_group_races(global int *io) {
  local volatile int tile[256];
  if (get_group_id(0) == __builtin_amdgcn_grid_size_x() / 256 - 1) {
    tile[ID] = io[ID];
    io[ID] = tile[255 - ID]; // expect: race
  } else {
    tile[255 - ID] = io[ID];
    SYNC;
    io[ID + 256] = tile[ID];
  }
}

kernel GROUP(256, 1) void halo_is_an_argument(global int *io, local volatile int *room, int radius) {
  room[ID + radius] = io[ID + radius];
  if (ID < radius)
    room[ID] = io[ID];
  int sum = 0;
#pragma nounroll
  for (int at = 0; at <= radius; ++at)
    sum += room[ID + at]; // expect: race
  io[ID] = sum;
}

kernel GROUP(256, 1) void all_count_without_an_atomic(global int *io) {
  local int last;
  if (ID == 0)
    last = 0;
  SYNC;
  last += 1; // expect: race
  SYNC;
  io[ID] = last;
}

kernel GROUP(256, 1) void some_count_without_an_atomic(global int *io) {
  local int last;
  if (ID == 0)
    last = 0;
  SYNC;
  if (io[ID] & 1)
    last += 1; // expect: race
  SYNC;
  io[ID] = last;
}

kernel GROUP(256, 1) void one_bin_takes_its_share(global int *io, int wanted) {
  local int sums[257], left;
  sums[ID + 1] = io[ID];
  if (ID == 0)
    sums[0] = 0, left = wanted;
  SYNC;
  if (sums[ID] < wanted && sums[ID + 1] >= wanted)
    left -= sums[ID];
  SYNC;
  io[ID] = left;
}

kernel GROUP(256, 1) void compare_and_swap_starts_from_a_plain_read(global int *io) {
  local int last;
  if (ID == 0)
    last = 1;
  SYNC;
  int seen = last;
  while (!__atomic_compare_exchange_n(&last, &seen, seen * io[ID], false, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
  }
  SYNC;
  io[ID] = last;
}

kernel GROUP(256, 1) void one_copies_for_all(global int *io) {
  local int tile[256];
  if (ID == 0)
    __builtin_memcpy(tile, io, sizeof tile);
  io[256 + ID] = tile[ID]; // expect: race
}

kernel GROUP(256, 1) void reused_after_a_long_loop(global int *io) {
  local int tile[256];
  int sum = 0;
  for (int trip = 0; trip < 5000; ++trip) {
    SYNC;
    tile[ID] = io[trip * 256 + ID];
    SYNC;
    sum += tile[255 - ID];
  }
  tile[ID] = sum; // expect: race
  SYNC;
  io[ID] = tile[ID ^ 77];
}

kernel GROUP(256, 1) void spare_buffer_reused_after_a_long_loop(global int *io) {
  local int odd[2][256], even[2][256];
  int sum = 0;
#pragma nounroll
  for (int trip = 0; trip < 5000; ++trip) {
    odd[trip % 2][ID] = even[1 - trip % 2][ID] = io[trip * 256 + ID];
    SYNC;
    sum += odd[trip % 2][255 - ID] * even[1 - trip % 2][255 - ID];
  }
  odd[0][ID] = even[1][ID] = sum;
  SYNC;
  io[ID] = odd[0][ID ^ 77] + even[1][ID ^ 77];
}

kernel GROUP(256, 1) void last_trip_stores_nothing(global int *io) {
  local int tile[256];
  int sum = 0;
  tile[ID] = io[ID];
  for (int trip = 1; trip <= 5000; ++trip) {
    SYNC;
    sum += tile[255 - ID];
    SYNC;
    if (trip < 5000)
      tile[ID] = io[trip * 256 + ID];
  }
  tile[255 - ID] = sum;
  SYNC;
  io[ID] = tile[ID ^ 77];
}

// Its launch is not stated. In two dimensions every row would update the same four elements.
kernel void reads_y_but_is_launched_flat(global int *io) {
  local volatile int sums[256];
  sums[ID] = io[ID];
  SYNC;
  if (ID < 4)
    sums[ID] += 1;
  SYNC;
  io[ID + get_local_id(1)] = sums[ID ^ 1];
}

kernel GROUP(256, 1) void barrier_for_global_memory_only(global int *io) {
  local int tile[256];
  tile[ID] = io[ID];
  barrier(CLK_GLOBAL_MEM_FENCE); // expect: unfenced-barrier
  io[ID] = tile[255 - ID];
}
