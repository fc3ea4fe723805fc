# The compiler commands that the projects share. Each file in projects/ defines `fetch`, which gets its sources,
# and then names its modules. A module is for gfx90a unless its line starts with cpu=PROCESSOR.

lib=usr/lib/x86_64-linux-gnu
bitcode=$lib/amdgcn/bitcode
rocm=(--rocm-device-lib-path=$bitcode -mcode-object-version=5)
line_tables=(-gline-tables-only -fdebug-compilation-dir=.)
cpu=gfx90a
selected=0

matches() {
  local pattern
  for pattern in "${patterns[@]}"; do
    [[ $1 == $pattern ]] && return 0
  done
  return 1
}

# begin NAME: announces a module and gets what it needs.
begin() {
  echo "$1"
  selected=$((selected + 1))
  debian rocm-device-libs
  # The device libraries learn the processor from a file of one constant. Debian's predate these two processors.
  isa_version 942 9402
  isa_version 1100 11000
  fetch
}

# isa_version PROCESSOR NUMBER: a copy of gfx940's file with another number.
isa_version() {
  local file=$bitcode/oclc_isa_version_$1.bc
  [[ -e $file ]] || llvm-dis-22 -o - $bitcode/oclc_isa_version_940.bc | sed "s/i32 9400/i32 $2/" | llvm-as-22 -o "$file"
}

# cl NAME FILE FLAGS...: OpenCL C, its builtins resolved by the ROCm device libraries.
cl() {
  matches "$1" || return 0
  begin "$1"
  compile_cl "$@"
}

compile_cl() {
  "${cc:-clang-22}" -x cl -cl-std=CL1.2 -target amdgcn-amd-amdhsa -mcpu="$cpu" "${rocm[@]}" \
    -fgnu89-inline -O2 -w -S -emit-llvm -o "$out/$1.ll" "${@:2}"
}

# embedded NAME LIBRARY TEXTS FLAGS...: the OpenCL source that a shared library holds as strings.
# TEXTS are separated by "|", and embedded_cl.py says how they choose the strings.
embedded() {
  matches "$1" || return 0
  begin "$1"
  local texts
  IFS='|' read -ra texts <<<"$3"
  python3 embedded_cl.py "$lib/$2" "${texts[@]}" >k.cl
  compile_cl "$1" k.cl "${@:4}"
}

# hip NAME FILE FLAGS...: the device side of a HIP file.
hip() {
  matches "$1" || return 0
  begin "$1"
  debian libamdhip64-dev
  local wave=64
  [[ $cpu == gfx1??? ]] && wave=32
  # The three definitions stand in for names that Debian's HIP headers expect of an older clang.
  clang-22 -x hip --cuda-device-only --offload-arch="$cpu" --rocm-path=usr "${rocm[@]}" -isystem usr/include \
    -D__AMDGCN_WAVEFRONT_SIZE=$wave -D__llvm_amdgcn_rcp_f16=__builtin_amdgcn_rcph '-D__llvm_amdgcn_rcp_2f16(x)=(x)' \
    -Xclang -mlink-builtin-bitcode -Xclang $bitcode/hip.bc \
    -std=c++17 -fuse-cuid=none -O3 -w -S -emit-llvm -o "$out/$1.ll" "${@:2}"
}
