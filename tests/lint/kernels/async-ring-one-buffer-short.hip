// A pipeline copies two tiles ahead, asynchronously, into a ring of only two buffers. Each copy lands in the buffer
// that is being read.
// BUILD: gfx1250 -O2, groups of 128
// FINDS faulty: race

#define KERNEL extern "C" __attribute__((global))
#define DEVICE static __attribute__((device))
#define SHARED __attribute__((shared))
#define TID __builtin_amdgcn_workitem_id_x()

static __attribute__((device, always_inline)) void sync() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

#define LOCAL __attribute__((address_space(3)))
#define GLOBAL __attribute__((address_space(1)))

template <bool Mended> DEVICE void pipeline(int *in, int *out, unsigned tiles) {
  constexpr unsigned Ahead = 2, Buffers = Mended ? Ahead + 1 : Ahead;
  SHARED int ring[Buffers][128];
  unsigned t = TID;
  auto fetch = [&](unsigned tile) {
    __builtin_amdgcn_global_load_async_to_lds_b32((GLOBAL int *)(in + tile * 128 + t),
                                                  (LOCAL int *)&ring[tile % Buffers][t], 0, 0);
  };
  for (unsigned tile = 0; tile < Ahead; tile++) fetch(tile);
  int sum = 0;
  for (unsigned tile = 0; tile < tiles; tile++) {
    __builtin_amdgcn_s_wait_asynccnt(Ahead - 1);
    sync();
    fetch(tile + Ahead);
    sum += ring[tile % Buffers][127 - t];
  }
  __builtin_amdgcn_s_wait_asynccnt(0);
  out[t] = sum;
}

KERNEL void faulty(int *in, int *out, unsigned tiles) { pipeline<false>(in, out, tiles); }
KERNEL void mended(int *in, int *out, unsigned tiles) { pipeline<true>(in, out, tiles); }
