; A shared copy needs a barrier with its fences on each side. Right: one that is there already serves only if no
; access to memory lies between it and the copy, and it gets the fences that it lacks.
; RUN: ldslower %s --verify none --distribute --no-overlay -o - | filecheck %s --check-prefix COPY

target triple = "amdgcn-amd-amdhsa"
@a = internal addrspace(3) global [1024 x i32] poison, align 16

; Arithmetic between the two does not matter.
; COPY-LABEL: define {{.*}} @adjacent(
; COPY: call void @llvm.amdgcn.s.barrier()
; COPY-NOT: s.barrier
; COPY: load <
; COPY: call void @llvm.amdgcn.s.barrier()
define amdgpu_kernel void @adjacent(ptr addrspace(1) %io, i32 %n) {
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %x = add i32 %n, 1
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  ret void
}

; Another wave must not overwrite @a before this load.
; COPY-LABEL: define {{.*}} @load_between(
; COPY: %x = load
; COPY: call void @llvm.amdgcn.s.barrier()
; COPY: load <
define amdgpu_kernel void @load_between(ptr addrspace(1) %io) {
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %x = load i32, ptr addrspace(3) @a
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  ret void
}

; Nor may this fill land after another wave's part of the copy.
; COPY-LABEL: define {{.*}} @fill_between(
; COPY: call void @llvm.memset
; COPY: call void @llvm.amdgcn.s.barrier()
; COPY: load <
define amdgpu_kernel void @fill_between(ptr addrspace(1) %io) {
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  call void @llvm.memset.p3.i32(ptr addrspace(3) @a, i8 0, i32 4, i1 false)
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  ret void
}

; Another wave must not write before this one has declared the old values dead.
; COPY-LABEL: define {{.*}} @marker_between(
; COPY: call void @llvm.amdgcn.s.barrier()
; COPY: call void @llvm.amdgcn.s.barrier()
; COPY: load <
define amdgpu_kernel void @marker_between(ptr addrspace(1) %io) {
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  call void @ldslower.lifetime.start(ptr addrspace(3) @a)
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  ret void
}

; A barrier alone orders no memory.
; COPY-LABEL: define {{.*}} @bare(
; COPY-NEXT: fence syncscope("workgroup") release{{$}}
; COPY-NEXT: call void @llvm.amdgcn.s.barrier()
; COPY-NEXT: fence syncscope("workgroup") acquire{{$}}
define amdgpu_kernel void @bare(ptr addrspace(1) %io) {
  call void @llvm.amdgcn.s.barrier()
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  ret void
}

; These fences order nothing for other waves.
; COPY-LABEL: define {{.*}} @wavefront_fences(
; COPY-NEXT: "wavefront"
; COPY-NEXT: fence syncscope("workgroup") release{{$}}
; COPY-NEXT: call void @llvm.amdgcn.s.barrier()
; COPY-NEXT: fence syncscope("workgroup") acquire{{$}}
define amdgpu_kernel void @wavefront_fences(ptr addrspace(1) %io) {
  fence syncscope("wavefront") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("wavefront") acquire
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  ret void
}

; These leave out global memory, which the copy reads.
; COPY-LABEL: define {{.*}} @local_fences(
; COPY-NEXT: !mmra
; COPY-NEXT: fence syncscope("workgroup") release{{$}}
; COPY-NEXT: call void @llvm.amdgcn.s.barrier()
; COPY-NEXT: fence syncscope("workgroup") acquire{{$}}
define amdgpu_kernel void @local_fences(ptr addrspace(1) %io) {
  fence syncscope("workgroup") release, !mmra !0
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire, !mmra !0
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  ret void
}

declare void @ldslower.lifetime.start(ptr addrspace(3))

!0 = !{!"amdgpu-synchronize-as", !"local"}
