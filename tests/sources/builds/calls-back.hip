// The kernel calls a function of another object, which calls back through a pointer. So this file is not the whole
// program even without -fgpu-rdc: k needs the 256 bytes of `ring`, and out[t] = 100 + (t + 1) % 64.
#define DEVICE __attribute__((device))
#ifdef LIBRARY
extern DEVICE int (*hook)(int);
DEVICE int run_hook(int value) { return hook(value) + 100; }
#else
DEVICE int run_hook(int value);
DEVICE int neighbour(int value) {
  __attribute__((shared)) int ring[64];
  unsigned t = __builtin_amdgcn_workitem_id_x();
  ring[t] = value;
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
  return ring[(t + 1) % 64];
}
__attribute__((used)) DEVICE int (*hook)(int) = neighbour;
extern "C" __attribute__((global, amdgpu_flat_work_group_size(64, 64))) void k(int *out) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  out[t] = run_hook(t);
}
#endif
