#!/bin/bash
# Runs benchmarks/compiler.py on HIP files, with the flags that ggml needs under Debian's ROCm packages.
# usage: [PYTHON=PROGRAM] compiler.sh SOURCES [--repeats N] FILE...
# SOURCES is the folder that workloads/build.sh has filled, and each FILE is a path from there.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
cd "$1"
bitcode=usr/lib/x86_64-linux-gnu/amdgcn/bitcode
# Debian's device libraries need these three, which clang 22 no longer links by itself.
libraries=()
for name in hip oclc_daz_opt_off oclc_correctly_rounded_sqrt_on; do
  libraries+=(-Xclang -mlink-builtin-bitcode -Xclang "$bitcode/$name.bc")
done
PYTHONPATH=$root exec "${PYTHON:-$root/.venv/bin/python}" -m benchmarks.compiler "${@:2}" -- \
  clang++-22 -x hip --offload-arch=gfx942 -std=c++17 -O3 -w "${libraries[@]}" \
  --rocm-path=usr --rocm-device-lib-path=$bitcode -mcode-object-version=5 -isystem usr/include \
  -D__AMDGCN_WAVEFRONT_SIZE=64 -D__llvm_amdgcn_rcp_f16=__builtin_amdgcn_rcph '-D__llvm_amdgcn_rcp_2f16(x)=(x)' \
  -isystem include -include newer_hip.h -Iggml/include -Iggml/src -DGGML_USE_HIP -DGGML_HIP_NO_VMM -DNDEBUG
