# OpenMP offload, linked with the device runtime (Debian ships it for LLVM 19, not for 22).
fetch() { debian libomp-19-dev; }

# openmp NAME PIPELINE SED_SCRIPT FLAGS...
openmp() {
  matches "$1" || return 0
  begin "$1"
  clang-19 -fopenmp --offload-arch=gfx90a --offload-device-only -nogpulib -w -c -emit-llvm -o omp.bc openmp.c "${@:4}"
  llvm-link-19 omp.bc --only-needed --internalize usr/lib/llvm-19/lib/libomptarget-amdgpu-gfx90a.bc \
    $lib/amdgcn/bitcode/oclc_abi_version_500.bc | opt-19 -passes="$2" -S | sed "$3" >"$out/$1.ll"
}
# LLVM 22 reads clang 19's !nvvm.annotations as "make these ptx_kernel", so most variants drop that line.
drop='/^!nvvm.annotations/d'
openmp openmp-O2 'default<O2>' "$drop" -O2
openmp openmp-O2-annotated 'default<O2>' '' -O2
openmp openmp-O2-lowered 'lto<O2>' "$drop" -O2    # this pipeline has already lowered LDS
openmp openmp-O0 'default<O0>' "$drop" -O0
