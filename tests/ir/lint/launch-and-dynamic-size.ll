; Neither the launch nor the size of dynamic LDS is in the module. A finding that rests on a guess does not fail.
; RUN: ldslower lint %s 2>&1 | filecheck %s --check-prefix GUESS
; RUN: not ldslower lint %s --launch 'k=128' --dynamic-lds 256 | filecheck %s --check-prefix KNOWN
; RUN: ldslower lint %s --launch 'k=64' --dynamic-lds k=512 --ignore lane-race --format json | filecheck %s --check-prefix CLEAN
; GUESS: 256{{.*}}guess{{.*}}[race]
; GUESS-NOT: out-of-bounds
; GUESS: note: {{.*}}-launch
; KNOWN: write{{.*}}'room'{{.*}}256 bytes{{.*}}work-item 64 {{.*}}256 to 259{{.*}}dynamic LDS{{.*}}[out-of-bounds]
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
; CLEAN: "findings": []
; CLEAN: "coverage": 1.0
