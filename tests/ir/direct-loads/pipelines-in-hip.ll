; Each kernel pipelines its loads, and its own waits are enough.
; Right: none gets a wait from ldslower.
; RUN: split-file-22 %s %t && clang++-22 -x hip --offload-arch=gfx942 -nogpuinc -nogpulib -O2 --offload-device-only -S -emit-llvm %t/k.hip -o %t/in.ll
; RUN: ldslower %t/in.ll --verify none -o %t/out.ll && holds ldslower.waited %t/out.ll
; RUN: test "$(grep -c 'call.*s.waitcnt' %t/out.ll)" = "$(grep -c 'call.*s.waitcnt' %t/in.ll)"
;--- k.hip
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))
#define T __builtin_amdgcn_workitem_id_x()
#define KERNEL(n) extern "C" __global__ __attribute__((amdgpu_flat_work_group_size(n, n))) void
#define SYNC() do{__builtin_amdgcn_fence(__ATOMIC_RELEASE,"workgroup");__builtin_amdgcn_s_barrier();__builtin_amdgcn_fence(__ATOMIC_ACQUIRE,"workgroup");}while(0)
#define FILL(from,to) __builtin_amdgcn_global_load_lds((__attribute__((address_space(1))) void*)(from),(__attribute__((address_space(3))) void*)(to),4,0,0)
#define WAIT(n) __builtin_amdgcn_s_waitcnt(0xF70|(n))

KERNEL(64) counts_register_loads(int *out, int *in, int n) {
  __shared__ int a[64];
  int sum = 0;
  for (int i = 0; i < n; ++i) {
    FILL(in + i * 64 + T, a);
    int u = in[1024 + i * 64 + T], v = in[2048 + i * 128 + T];
    WAIT(2);
    int x = a[T ^ 1];
    __builtin_amdgcn_sched_barrier(0);
    sum += x * x; __builtin_amdgcn_sched_barrier(0);
    sum += u * v;
  }
  out[T] = sum;
}

KERNEL(64) ping_pong(int *out, int *in, int n) {
  __shared__ int ping[64], pong[64];
  int sum = 0, r = 0;
  FILL(in + T, ping);
  for (int i = 0; i < n; ++i) {
    FILL(in + i * 128 + 64 + T, pong);
    int u = in[2048 + i * 64 + T];
    WAIT(2); sum += ping[T ^ 1];
    __builtin_amdgcn_s_waitcnt(0xC07F);
    FILL(in + i * 128 + 128 + T, ping);
    int v = in[3072 + i * 64 + T];
    WAIT(2); sum += pong[T ^ 1] * u;
    __builtin_amdgcn_s_waitcnt(0xC07F);
    __builtin_amdgcn_sched_barrier(0);
    r += v;
  }
  out[T] = sum + r;
}

KERNEL(128) one_wave_loads(int *out, int *in, int n) {
  __shared__ int ring[2][64];
  int sum = 0;
  if (T < 64) FILL(in + T, ring[0]);
  for (int i = 0; i < n; ++i) {
    if (T < 64) { FILL(in + (i + 1) * 64 + T, ring[(i + 1) & 1]); WAIT(1); }
    __builtin_amdgcn_s_barrier();
    sum += ring[i & 1][(T ^ 1) & 63];
    __builtin_amdgcn_s_waitcnt(0xC07F);
    __builtin_amdgcn_s_barrier();
  }
  out[T] = sum;
}

KERNEL(64) count_is_an_expression(int *out, int *in, int n) {
  __shared__ int ring[2][64];
  int sum = 0;
  FILL(in + T, ring[0]);
  for (int i = 0; i < n; ++i) {
    FILL(in + (i + 1) * 64 + T, ring[(i + 1) & 1]);
    asm volatile("s_waitcnt vmcnt(2 - 1)" ::: "memory");
    sum += ring[i & 1][T ^ 1];
    __builtin_amdgcn_s_waitcnt(0xC07F);
  }
  out[T] = sum;
}

KERNEL(64) count_is_a_number(int *out, int *in, int n) {
  __shared__ int ring[2][64];
  int sum = 0;
  FILL(in + T, ring[0]);
  for (int i = 0; i < n; ++i) {
    FILL(in + (i + 1) * 64 + T, ring[(i + 1) & 1]);
    asm volatile("s_waitcnt 0xF71" ::: "memory");
    sum += ring[i & 1][T ^ 1];
    __builtin_amdgcn_s_waitcnt(0xC07F);
  }
  out[T] = sum;
}
