// Faults that occur for ordinary values of the arguments and of the group's id.
// BUILD: gfx942 -O2, groups of 256
// FINDS indexed_by_global_id: out-of-bounds
// FINDS under_the_usual_guard: out-of-bounds
// FINDS inside_a_counted_loop: out-of-bounds
// FINDS halo_of_an_argument: race

#define KERNEL extern "C" __attribute__((global, amdgpu_flat_work_group_size(256, 256))) void
#define SHARED __attribute__((shared))
#define T ((int)__builtin_amdgcn_workitem_id_x())
#define GLOBAL_ID ((int)__builtin_amdgcn_workgroup_id_x() * 256 + T)
static __attribute__((device)) void sync() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

KERNEL indexed_by_global_id(int *out) {
  SHARED int row[64];
  row[GLOBAL_ID] = out[T];
  sync();
  out[T] = row[T & 63];
}
KERNEL under_the_usual_guard(int *out, int count) {
  SHARED int row[64];
  if (GLOBAL_ID < count) row[T] = out[GLOBAL_ID];
  sync();
  out[T] = row[T & 63];
}
KERNEL inside_a_counted_loop(int *out, int rows) {
  SHARED int row[256];
  int sum = 0;
  for (int r = 0; r < rows; ++r) {
    row[T] = out[r * 256 + T];
    sync();
    sum += row[T + 1];
    sync();
  }
  out[T] = sum;
}
KERNEL halo_of_an_argument(int *out, int radius) {
  extern SHARED int cells[];
  cells[T] = out[T];
  out[T] = cells[T + radius];
}
KERNEL guard_keeps_it_inside(int *out, int used) {
  SHARED int row[64];
  if (T < used) row[T] = out[T];  // The host never passes more than 64.
  sync();
  if (T < used) out[T] = row[used - 1 - T];
}
