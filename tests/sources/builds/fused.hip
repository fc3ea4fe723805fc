// -ffp-contract=fast fuses whatever the pragma says, so k must have a v_fma_f32.
__attribute__((device)) inline float residual(float a, float c) {
#pragma clang fp contract(off)
  return a * a - c;
}
extern "C" __attribute__((global)) void k(float *out, const int *in) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  out[t] = residual(__builtin_bit_cast(float, 0x3f800000 + (in[t] << 11)), __builtin_bit_cast(float, 0x3f800000 + (in[t] << 12)));
}
