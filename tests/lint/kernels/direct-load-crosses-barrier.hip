// Two direct-to-LDS loads are followed by a counted wait that covers only the first, and then by a bare barrier. llc
// waits for the second after the barrier, which is too late for the other waves.
// BUILD: gfx942 -O2, groups of 256
// FINDS faulty: missing-wait

#define KERNEL extern "C" __attribute__((global))
#define DEVICE static __attribute__((device))
#define SHARED __attribute__((shared))
#define TID __builtin_amdgcn_workitem_id_x()

#define LOCAL __attribute__((address_space(3)))
#define GLOBAL __attribute__((address_space(1)))
#define WAIT_FOR_LOADS(left) __builtin_amdgcn_s_waitcnt(0x0f70 | (left))

template <bool Mended> DEVICE void stream(float *in, float *out) {
  SHARED float first[256], second[256];
  unsigned t = TID, wave = __builtin_amdgcn_readfirstlane(t & ~63u);
  __builtin_amdgcn_global_load_lds((GLOBAL void *)(in + t), (LOCAL void *)(first + wave), 4, 0, 0);
  __builtin_amdgcn_global_load_lds((GLOBAL void *)(in + 256 + t), (LOCAL void *)(second + wave), 4, 0, 0);
  WAIT_FOR_LOADS(Mended ? 0 : 1);
  __builtin_amdgcn_s_barrier();
  out[t] = first[255 - t] + second[255 - t];
}

KERNEL void faulty(float *in, float *out) { stream<false>(in, out); }
KERNEL void mended(float *in, float *out) { stream<true>(in, out); }
