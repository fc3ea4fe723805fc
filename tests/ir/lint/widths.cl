// tests/simulate/test_simulator.py holds the simulator's cycles for these kernels against those of their machine code.
#define KERNEL kernel __attribute__((reqd_work_group_size(128, 1, 1))) void
#define ID ((int)__builtin_amdgcn_workitem_id_x())
#define TILE(type) \
  local type tile[4096] __attribute__((aligned(16))); \
  tile[ID] = io[ID]; \
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup"); \
  __builtin_amdgcn_s_barrier(); \
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup")

KERNEL merged_to_16_bytes(global int *io) {
  TILE(int);
  local int *own = tile + ID * 8;
  io[ID] = own[0] * own[1] + own[2] * own[3];
}

KERNEL pairs_of_8_bytes(global int *io) {
  TILE(int);
  local int *own = tile + ID * 6;
  io[ID] = own[0] * own[1] + own[2] * own[3];
}

KERNEL single_words(global int *io) {
  TILE(int);
  local int *own = tile + ID * 3;
  io[ID] = own[0] * own[1] + own[2] * own[3];
}

KERNEL merged_bytes(global int *io) {
  TILE(uchar);
  local uchar *own = tile + ID * 16;
  io[ID] = own[0] * own[1] + own[2] * own[3];
}

KERNEL parted_by_a_store(global int *io) {
  TILE(int);
  int first = tile[ID * 2];
  tile[ID ^ 5] = first;
  io[ID] = first * tile[ID * 2 + 1];
}

KERNEL divergent_loops(global int *io) {
  TILE(int);
  int sum = 0, at = ID;
#pragma nounroll
  for (; at % 7 != 0; ++at)
    sum += ID % 3 ? tile[at * 2] : 1;
  io[ID] = sum + tile[at * 4];
}

KERNEL three_sources(global int *io, int stride) {
  TILE(int);
  local volatile int *all = tile;
  int first = all[ID * 2], second = all[ID * stride & 4095];
  io[ID] = first + second + all[io[ID] & 4095];
}

KERNEL nearly_endless(global int *io) {
  TILE(int);
  local volatile int *all = tile;
  for (int row = 0; row < 1000000; ++row)
    for (int column = 0; column < 1000000; ++column)
      all[(row + column + ID) & 4095] = row;
  io[ID] = all[ID];
}
