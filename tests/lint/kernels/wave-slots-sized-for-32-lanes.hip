// A block reduction has 32 slots and lets each lane read one. With waves of 64, half of the lanes read past the
// array, and 16 more read slots that nobody wrote.
// BUILD: gfx90a -O2, groups of 1024
// FINDS faulty: out-of-bounds uninitialized-read
// FINDS faulty_with_row_guard: out-of-bounds uninitialized-read

#define KERNEL extern "C" __attribute__((global))
#define DEVICE static __attribute__((device))
#define SHARED __attribute__((shared))
#define TID __builtin_amdgcn_workitem_id_x()
#define GROUP __builtin_amdgcn_workgroup_id_x()

static __attribute__((device, always_inline)) void sync() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

DEVICE float across_wave(float value) {
  for (unsigned step = 32; step > 0; step /= 2) {
    int other = __builtin_amdgcn_ds_bpermute((TID % 64 ^ step) * 4, __builtin_bit_cast(int, value));
    value += __builtin_bit_cast(float, other);
  }
  return value;
}

template <bool Mended> DEVICE void row_sum(const float *in, float *out, unsigned columns) {
  SHARED float slots[32];
  unsigned t = TID, lane = t % 64;
  float sum = 0;
  for (unsigned i = t; i < columns; i += 1024) sum += in[GROUP * columns + i];
  sum = across_wave(sum);
  if (lane == 0) slots[t / 64] = sum;
  sync();
  out[GROUP * 1024 + t] = across_wave(!Mended || lane < 16 ? slots[lane] : 0);
}

KERNEL void faulty(const float *in, float *out, unsigned columns) { row_sum<false>(in, out, columns); }
KERNEL void mended(const float *in, float *out, unsigned columns) { row_sum<true>(in, out, columns); }
KERNEL void faulty_with_row_guard(const float *in, float *out, unsigned columns, unsigned rows) {
  if (GROUP < rows) row_sum<false>(in, out, columns);
}
