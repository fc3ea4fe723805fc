; Right: two modules that each have a copy of one template with LDS may be lowered apart, and link. A function of HIP
; that has the name of one of OpenCL's builtins is not taken for that builtin.
; RUN: split-file-22 %s %t
; RUN: for name in first second; do clang++-22 -x hip --offload-arch=gfx942 -nogpuinc -nogpulib -O2 --offload-device-only -S -emit-llvm -fgpu-rdc -DNAME=$name %t/k.hip -o %t/$name.ll && \
; RUN:   ldslower %t/$name.ll --verify none -o - | opt-22 --thinlto-bc -o %t/$name.o || exit; done
; RUN: ld.lld-22 -shared --plugin-opt=mcpu=gfx942 %t/first.o %t/second.o -o %t/linked
; RUN: emulate %t/linked --kernel first second --group 128 --expect '1001 * (127 - t)'
; RUN: clang++-22 -x hip --offload-arch=gfx942 -nogpuinc -nogpulib -O2 --offload-device-only -S -emit-llvm -fgpu-rdc -DNAME=third -DELSEWHERE %t/k.hip -o %t/third.ll
; RUN: not ldslower %t/third.ll -o %t/out.ll 2>&1 | grep shuffle
;--- k.hip
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))
#define T __builtin_amdgcn_workitem_id_x()
#define KERNEL(n) extern "C" __global__ __attribute__((amdgpu_flat_work_group_size(n, n))) void
#define SYNC() do{__builtin_amdgcn_fence(__ATOMIC_RELEASE,"workgroup");__builtin_amdgcn_s_barrier();__builtin_amdgcn_fence(__ATOMIC_ACQUIRE,"workgroup");}while(0)

#ifdef ELSEWHERE
__device__ int shuffle(int value);
#else
template <class Value> __device__ __attribute__((noinline)) Value shuffle(Value value) {
  __shared__ Value passed[128];
  passed[T] = value;
  SYNC();
  return passed[127 - T];
}
#endif

KERNEL(128) NAME(int *out) {
  __shared__ int own[128];
  own[T] = T * 1000;
  int mirrored = shuffle((int)T);
  out[T] = mirrored + own[127 - T];
}
