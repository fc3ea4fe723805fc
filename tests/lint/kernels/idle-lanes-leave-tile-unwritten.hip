// Only the 13 x 13 work-items inside an element write the tile, but a matrix instruction reads all 16 x 16 values.
// The weights of the rest are zero, and zero times a stale NaN is a NaN.
// BUILD: gfx942 -O2, groups of 256
// FINDS faulty: uninitialized-read bank-conflict
// FINDS mended: bank-conflict

#define KERNEL extern "C" __attribute__((global))
#define DEVICE static __attribute__((device))
#define SHARED __attribute__((shared))
#define TID __builtin_amdgcn_workitem_id_x()

static __attribute__((device, always_inline)) void sync() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

typedef float float4 __attribute__((ext_vector_type(4)));

template <bool Mended> DEVICE void apply(const float *field, const float *weights, float4 *out) {
  SHARED float tile[16][17];
  unsigned t = TID, row = t / 16, column = t % 16, lane = t % 64;
  bool inside = row < 13 && column < 13;
  float value = inside ? field[row * 13 + column] : 0;
  if (Mended || inside) tile[row][column] = value;
  sync();
  float4 sum = 0;
  for (unsigned k = lane / 16; k < 16; k += 4) {
    float weight = k < 13 && column < 13 ? weights[k * 13 + column] : 0;
    sum = __builtin_amdgcn_mfma_f32_16x16x4f32(weight, tile[k][column], sum, 0, 0, 0);
  }
  out[t] = sum;
}

KERNEL void faulty(const float *field, const float *weights, float4 *out) { apply<false>(field, weights, out); }
KERNEL void mended(const float *field, const float *weights, float4 *out) { apply<true>(field, weights, out); }
