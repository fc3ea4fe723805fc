// A byte array is used as words, through an address that is computed as an integer.
// Right: the frame shrinks, and bins still lies at a multiple of 16, as with llc alone.

static void synchronise(void) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

__kernel __attribute__((reqd_work_group_size(64, 1, 1))) void k(__global int *out, __local int *scratch) {
  __local int first[256], second[256];
  __local unsigned char text[515], bins[257];
  unsigned t = __builtin_amdgcn_workitem_id_x();
  __local int *word = (__local int *)((__SIZE_TYPE__)bins + 4 * t);
  first[t] = t;
  text[t] = t;
  *word = 0;
  scratch[t] = 0;
  synchronise();
  int x = first[63 - t];
  synchronise();
  second[t] = x;
  __atomic_fetch_add(word, 1, __ATOMIC_RELAXED);
  synchronise();
  out[t] = second[63 - t] + bins[t * 4] + text[t ^ 1];
}
