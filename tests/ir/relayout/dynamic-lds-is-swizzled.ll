; A swizzle needs no bytes, so it mends dynamic LDS. Where a launch adds an odd size it moves nothing, and is not chosen for one.
; RUN: needs clang-22
; RUN: clang-22 -x hip --cuda-device-only --offload-arch=gfx942 -nogpuinc -nogpulib -O3 -S -emit-llvm %S/dynamic-tile.hip -o %t.in.ll
; RUN: ldslower %t.in.ll --relayout -v -o %t.ll 2>&1 | filecheck %s
; RUN: emulate %t.ll --before %t.in.ll --group 256 --dynamic 4096 --cycles 0.07
; RUN: emulate %t.ll --before %t.in.ll --group 256 --dynamic 4099
; RUN: ldslower report %t.in.ll --relayout --dynamic-lds 4099 | holds 'not remapped'
; RUN: ldslower lint %t.in.ll | holds '[-]-relayout can'
; CHECK: 64 LDS cycles{{.*}}1056{{.*}}@tile is remapped
