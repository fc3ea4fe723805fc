// Kernels that are right only for some arguments, which the usual samples are not, and faults that look like them.
// BUILD: gfx942 -O3, groups of 256
// FINDS rotation_lacks_a_barrier: race
// FINDS halves_collide: race

#define KERNEL extern "C" __attribute__((global)) void
#define INLINE static __attribute__((device, always_inline))
#define SHARED __attribute__((shared))
#define T __builtin_amdgcn_workitem_id_x()
#define GROUP __builtin_amdgcn_workgroup_id_x()

INLINE void sync() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

KERNEL bit_reversal(float *io, int logarithm) {
  SHARED float tile[256];
  tile[__builtin_bitreverse32(T) >> (32 - logarithm)] = io[T];
  sync();
  io[T] = tile[T];
}

KERNEL ring(float *io, int mask) {
  SHARED float tile[1024];
  tile[T & mask] = io[T];
  sync();
  io[T] = tile[(255 - T) & mask];
}

KERNEL transposition(float *io, unsigned height) {
  SHARED float tile[256];
  tile[T / height + T % height * (256 / height)] = io[T];
  sync();
  io[T] = tile[T];
}

KERNEL broadcast_within_a_wave(float *io, unsigned lanes) {
  SHARED float tile[256];
  tile[T] = io[T];
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
  io[T] = tile[T / lanes * lanes];
}

KERNEL rotation_lacks_a_barrier(float *io, int by) {
  SHARED float tile[256];
  tile[T] = io[T];
  io[T] = tile[(T + by + 1) % 256];
}

KERNEL halves_collide(float *io, int by) {
  SHARED float tile[128];
  tile[(T + by) % 128] = T;
  sync();
  io[T] = tile[T / 2];
}

// The group's id cancels, so this is a test of the local id.
KERNEL end_of_a_tile(float *io, unsigned length) {
  SHARED float tile[256];
  unsigned at = GROUP * length + T;
  tile[T] = io[at];
  sync();
  if (at + 1 < (GROUP + 1) * length) io[at] = tile[T + 1] - tile[T];
}

KERNEL end_of_a_segment(float *io, unsigned length) {
  SHARED float tile[256];
  unsigned at = GROUP * 256 + T;
  tile[T] = io[at];
  sync();
  if ((at + 1) % length) io[at] = tile[T + 1] - tile[T];
}
