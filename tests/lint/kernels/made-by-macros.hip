// All the code of each kernel lies on the kernel's own line.
// BUILD: gfx942 -O3, groups of 256
// FINDS by_one: out-of-bounds
// FINDS by_two: out-of-bounds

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

#define SHIFT(name, distance)   \
  KERNEL name(float *io) {      \
    SHARED float tile[256];     \
    tile[T] = io[T];            \
    sync();                     \
    io[T] = tile[T + distance]; \
  }

SHIFT(by_one, 1)
SHIFT(by_two, 2)
