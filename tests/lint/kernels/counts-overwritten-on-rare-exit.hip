// A radix selection keeps its counts in two buffers that take turns. When one candidate is left, it reuses the first
// slot while slower waves may still read the counts there. That needs the right data, and the first buffer's turn.
// BUILD: gfx942 -O2, groups of 256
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

template <bool Mended> DEVICE void select_kth(const unsigned *keys, unsigned *out, int k) {
  SHARED int slots[2][4][4];  // Two buffers, four waves, four digits.
  unsigned t = TID, key = keys[t], prefix = 0, mask = 0;
  int side = 0;
  for (int shift = 30; shift >= 0; shift -= 2, side ^= 1) {
    for (unsigned digit = 0; digit < 4; digit++) {
      bool mine = (key & mask) == prefix && (key >> shift & 3) == digit;
      int votes = __builtin_popcountll(__builtin_amdgcn_ballot_w64(mine));
      if (t % 64 == 0) slots[side][t / 64][digit] = votes;
    }
    sync();
    if (t < 4) slots[side][0][t] += slots[side][1][t] + slots[side][2][t] + slots[side][3][t];
    sync();
    int counts[4];
    for (unsigned digit = 0; digit < 4; digit++) counts[digit] = slots[side][0][digit];
    unsigned digit = 0;
    while (digit < 3 && counts[digit] < k) k -= counts[digit++];
    prefix |= digit << shift;
    mask |= 3u << shift;
    if (counts[digit] == 1) {  // One candidate is left: pass it round through the first slot.
      if (Mended) sync();
      if (t == 0) slots[0][0][0] = 0;
      sync();
      if ((key & mask) == prefix) slots[0][0][0] = key;
      sync();
      out[t] = slots[0][0][0];
      return;
    }
  }
  out[t] = prefix;
}

KERNEL void faulty(const unsigned *keys, unsigned *out, int k) { select_kth<false>(keys, out, k); }
KERNEL void mended(const unsigned *keys, unsigned *out, int k) { select_kth<true>(keys, out, k); }
