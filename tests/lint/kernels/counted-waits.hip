// What ends a copy or a read in assembly, and what does not.
// BUILD: gfx942 -O3, groups of 256
// FINDS m0_weak_wait: missing-wait
// FINDS m0_fence_does_not_wait: missing-wait
// FINDS m0_past_the_end: out-of-bounds
// FINDS second_result_too_early: missing-wait
// FINDS pair_of_writes_races: race
// FINDS bare_barrier_after_a_load: missing-wait

#define KERNEL extern "C" __attribute__((global)) void
#define INLINE static __attribute__((device, always_inline))
#define SHARED __attribute__((shared))
#define LOCAL __attribute__((address_space(3)))
#define T ((int)__builtin_amdgcn_workitem_id_x())
#define GLOBAL_ID ((int)__builtin_amdgcn_workgroup_id_x() * 256 + T)
#define WAVE __builtin_amdgcn_readfirstlane(T / 64)

INLINE void sync() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}
INLINE unsigned address(float *pointer) { return (unsigned)(unsigned long)(LOCAL float *)pointer; }

template <int Left, int Step> INLINE void through_m0(float *in, float *out) {
  SHARED float tile[2][256];
  asm volatile("s_mov_b32 m0, %0" ::"s"(address(&tile[0][WAVE * 64])) : "memory");
  asm volatile("global_load_lds_dword %0, off\n s_add_u32 m0, %1, m0" ::"v"(in + T), "n"(Step) : "memory");
  asm volatile("global_load_lds_dword %0, off ; the next tile" ::"v"(in + 256 + T) : "memory");
  if (Left >= 0) asm volatile("s_waitcnt vmcnt(%0)" ::"n"(Left) : "memory");
  sync();
  out[T] = tile[0][255 - T];
}
KERNEL m0_right(float *in, float *out) { through_m0<1, 1024>(in, out); }
KERNEL m0_weak_wait(float *in, float *out) { through_m0<2, 1024>(in, out); }
KERNEL m0_fence_does_not_wait(float *in, float *out) { through_m0<-1, 1024>(in, out); }
KERNEL m0_past_the_end(float *in, float *out) { through_m0<0, 1028>(in, out); }

template <bool UsesSecond> INLINE void two_reads(float *io) {
  SHARED float tile[512];
  tile[T] = tile[256 + T] = io[T];
  sync();
  float first, second;
  asm volatile("ds_read_b32 %0, %2\n ds_read_b32 %1, %2 offset:1024" : "=&v"(first), "=&v"(second) : "v"(address(tile + T)));
  asm volatile("ds_read_b32 %0, %1 offset:4*2" : "=v"(second) : "v"(address(tile + T)));
  asm volatile("s_waitcnt lgkmcnt(1)" ::: "memory");
  io[T] = UsesSecond ? second : first;
  asm volatile("s_waitcnt lgkmcnt(0)" ::: "memory");
}
KERNEL first_result_in_time(float *io) { two_reads<false>(io); }
KERNEL second_result_too_early(float *io) { two_reads<true>(io); }

KERNEL result_of_the_trip_before(float *io, int trips) {
  SHARED float tile[256];
  tile[T] = io[T];
  sync();
  float ready = 0, sum = 0;
#pragma nounroll
  for (int trip = 0; trip < trips; trip++) {
    float next;
    asm volatile("ds_read_b32 %0, %1" : "=v"(next) : "v"(address(tile + ((T + trip) & 255))) : "memory");
    sum += ready;
    asm volatile("s_waitcnt lgkmcnt(0)" : "+v"(next)::"memory");
    ready = next;
  }
  io[T] = sum;
}

KERNEL spins_in_assembly(float *io) {
  SHARED volatile float flag, message;
  if (T == 0) flag = 0;
  sync();
  if (T == 0) message = io[0], flag = 1;
  if (T != 64) return;
  for (int seen = 0; !seen;)
    asm volatile("ds_read_b32 %0, %1\n s_waitcnt lgkmcnt(0)" : "=v"(seen) : "v"(address((float *)&flag)) : "memory");
  io[1] = message;
}

template <int Apart> INLINE void pair_of_writes(float *io) {
  SHARED float tile[512];
  asm volatile("ds_write2st64_b32 %0, %1, %1 offset1:%2" ::"v"(address(tile + T)), "v"(io[T]), "n"(Apart) : "memory");
  asm volatile("s_waitcnt lgkmcnt(0)\n s_barrier" ::: "memory");
  io[T] = tile[255 - T];
}
KERNEL pair_of_writes_apart(float *io) { pair_of_writes<4>(io); }
KERNEL pair_of_writes_races(float *io) {
  SHARED float tile[512];
  asm volatile("ds_write2st64_b32 %0, %1, %1 offset1:5" ::"v"(address(tile + T % 128)), "v"(io[T]) : "memory");
  io[T] = tile[320 + (T ^ 64) % 128];
}

#define FETCH(tile) __builtin_amdgcn_global_load_lds(in + T, (LOCAL void *)&tile[WAVE * 64], 4, 0, 0)
KERNEL llc_waits_at_the_fence(float *in, float *out) {
  SHARED float tile[256];
  FETCH(tile);
  sync();
  out[T] = tile[255 - T];
}
KERNEL llc_waits_for_the_wave_itself(float *in, float *out) {
  SHARED float tile[256];
  FETCH(tile);
  out[T] = tile[T ^ 1];
}
KERNEL a_later_store_counts_too(float *in, float *out) {
  SHARED float tile[256];
  FETCH(tile);
  out[256 + T] = 0;
  __builtin_amdgcn_s_waitcnt(0x0f71);
  __builtin_amdgcn_s_barrier();
  out[T] = tile[255 - T];
}
KERNEL bare_barrier_after_a_load(float *in, float *out) {
  SHARED float tile[256];
  FETCH(tile);
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_s_waitcnt(0x0f70);
  out[T] = tile[255 - T];
}
