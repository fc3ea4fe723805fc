// Each half of the group has a barrier that the other lacks. Both pass two in all, so nothing hangs, but they are one
// barrier out of step.
// BUILD: gfx942 -O2, groups of 128
// FINDS faulty: divergent-barrier race

#define KERNEL extern "C" __attribute__((global))
#define DEVICE static __attribute__((device))
#define SHARED __attribute__((shared))
#define TID __builtin_amdgcn_workitem_id_x()

static __attribute__((device, always_inline)) void sync() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

template <bool Mended> DEVICE void carry(const int *in, int *published, int *out) {
  SHARED int passed[128];
  unsigned t = TID;
  int value = in[t];
  if (t >= 64) {
    published[t] = value;
    if (!Mended) sync();
  }
  if (Mended) sync();
  passed[t] = value;
  sync();
  out[t] = passed[t ^ 64];
  if (t < 64) {
    if (!Mended) sync();
    out[t] += published[t + 64];
  }
}

KERNEL void faulty(const int *in, int *published, int *out) { carry<false>(in, published, out); }
KERNEL void mended(const int *in, int *published, int *out) { carry<true>(in, published, out); }
