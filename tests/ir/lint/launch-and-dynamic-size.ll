; Neither the launch nor the size of dynamic LDS is in the module. A finding that rests on a guess does not fail.
; RUN: ldslower lint %s 2>&1 | filecheck %s --check-prefix GUESS
; RUN: not ldslower lint %s --launch 'k=128' --dynamic-lds 256 | filecheck %s --check-prefix KNOWN
; RUN: ldslower lint %s --launch 'k=64' --dynamic-lds k=512 | not holds warning
; GUESS: races{{.*}}the launch 256 is a guess
; GUESS-NOT: out-of-bounds
; GUESS: note: examined 1 kernel, 1 with a guessed launch
; KNOWN: this write is outside 'room', which has 256 bytes: work-item 64 touches bytes 256 to 259{{.*}}more dynamic LDS
; KNOWN-NOT: guess
target triple = "amdgcn-amd-amdhsa"
@room = external addrspace(3) global [0 x i32], align 4
define amdgpu_kernel void @k(ptr addrspace(1) %io) {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(3) @room, i32 %t
  store i32 %t, ptr addrspace(3) %own
  %x = load i32, ptr addrspace(3) @room
  store i32 %x, ptr addrspace(1) %io
  ret void
}
