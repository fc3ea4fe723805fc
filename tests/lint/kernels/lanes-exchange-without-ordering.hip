// The lanes of one wave pass partial sums through LDS with neither `volatile` nor a fence. The compiler keeps each
// lane's sum in a register and drops all stores but the last, so the total is wrong in every run.
// BUILD: gfx942 -O2, groups of 256
// FINDS faulty: lane-race

#define KERNEL extern "C" __attribute__((global))
#define DEVICE static __attribute__((device))
#define SHARED __attribute__((shared))
#define TID __builtin_amdgcn_workitem_id_x()

static __attribute__((device, always_inline)) void sync() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

template <bool Mended> DEVICE void order_lanes() {
  if (!Mended) return;
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

template <bool Mended> DEVICE void total(const int *in, int *out) {
  SHARED int sums[256];
  unsigned t = TID;
  sums[t] = in[t];
  sync();
  if (t < 64) {
    sums[t] += sums[t + 64] + sums[t + 128] + sums[t + 192];
    for (unsigned half = 32; half > 0; half /= 2) {
      order_lanes<Mended>();
      int other = sums[t + half];
      order_lanes<Mended>();
      sums[t] += other;
    }
  }
  sync();
  out[t] = sums[0];
}

KERNEL void faulty(const int *in, int *out) { total<false>(in, out); }
KERNEL void mended(const int *in, int *out) { total<true>(in, out); }
