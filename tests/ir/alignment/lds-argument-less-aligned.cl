// The runtime puts a `__local void *` argument at the end of the frame, whatever its alignment.
// Right: the frame shrinks, and is still a multiple of 4, as with llc alone.

static void synchronise(void) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

__kernel __attribute__((reqd_work_group_size(64, 1, 1))) void k(__global int *out, __local void *scratch) {
  __local int first[256], second[256];
  __local bool found;
  __local int *counts = scratch;
  unsigned t = __builtin_amdgcn_workitem_id_x();
  first[t] = t;
  counts[t] = 0;
  if (t == 0) found = out[100] == 0;
  synchronise();
  int x = first[63 - t];
  synchronise();
  second[t] = x;
  __atomic_fetch_add(&counts[t / 2], 1, __ATOMIC_RELAXED);
  synchronise();
  out[t] = second[63 - t] + (found ? counts[t / 2] : 0);
}
