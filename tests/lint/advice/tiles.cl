// Kernels with bank conflicts. The tests define the macros, first as the kernels are and then as lint advises.
#define X __builtin_amdgcn_workitem_id_x()
#define Y __builtin_amdgcn_workitem_id_y()
#define SYNC (__builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup"), __builtin_amdgcn_s_barrier(), __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup"))
#define KERNEL(x, y) __attribute__((reqd_work_group_size(x, y, 1))) kernel void k(global TYPE *values)

static int place(int row, int column) { return COLUMN; }
static int flat(int i) { return ELEMENT; }

#ifdef TRANSPOSE
KERNEL(SIDE, SIDE) {
  local TYPE tile[SIDE][LENGTH];
  tile[Y][place(Y, X)] = values[Y * SIDE + X];
  SYNC;
  values[Y * SIDE + X] = tile[X][place(X, Y)];
}
#endif

#ifdef ROWS
KERNEL(16, 16) {
  local TYPE tile[16][LENGTH];
  tile[Y][place(Y, X)] = values[Y * 16 + X];
  SYNC;
  values[Y * 16 + X] = tile[15 - Y][place(15 - Y, X)];
}
#endif

#ifdef FULL
KERNEL(128, 1) {
  local TYPE tile[128][LENGTH];
  for (int column = 0; column < 8; column++) ((volatile local TYPE *)tile[X])[place(X, column)] = values[column];
  SYNC;
  values[X] = tile[127 - X][place(127 - X, 3)];
}
#endif

#ifdef FLAT
KERNEL(256, 1) {
  local TYPE line[SIZE];
  for (int i = X; i < 1024; i += 256) line[flat(i)] = values[i];
  SYNC;
  for (int i = X; i < 1024; i += 256) values[i] = line[flat(i % 32 * 32 + i / 32)];
}
#endif

#ifdef PLANES
KERNEL(256, 1) {
  local TYPE planes[8][LENGTH][33];
  for (int i = 0; i < 8; i++) planes[i][X / 32][X % 32] = values[i * 256 + X];
  SYNC;
  for (int i = 0; i < 8; i++) values[i * 256 + X] = planes[X % 8][X / 8 % 8][X / 64 + 4 * i];
}
#endif

#ifdef WIDE
KERNEL(256, 1) {
  local TYPE tile[32][LENGTH];
  *(local short8 *)&tile[X / 8][X % 8 * 8] = ((global short8 *)values)[X];
  SYNC;
  for (int i = 0; i < 8; i++) values[X * 8 + i] = tile[X % 32][X / 32 + 8 * i];
}
#endif
