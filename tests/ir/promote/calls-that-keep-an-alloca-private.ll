; A slice's address differs by lane and is of another type. Each kernel but the first two and @debug_information
; passes its alloca in a way that allows only the private address.
; RUN: ldslower %s --no-lds-in '*' --verify ir -o - | filecheck %s

target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: @plain(
; CHECK: %a = getelementptr
define amdgpu_kernel void @plain(ptr addrspace(1) %out, i32 %i) #0 {
  %a = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %i, ptr addrspace(5) %a.at
  call void @put(ptr addrspace(5) noalias %a)
  ret void
}

; CHECK-LABEL: @flat_beside_a_forced_tail_call(
; CHECK: %a = getelementptr
define amdgpu_kernel void @flat_beside_a_forced_tail_call(ptr addrspace(1) %out, i32 %i) #0 {
  %a = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %i, ptr addrspace(5) %a.at
  %f = addrspacecast ptr addrspace(5) %a to ptr
  call void @flat_tail(ptr %f, i32 0)
  ret void
}

; CHECK-LABEL: @inreg(
; CHECK: %a = alloca
define amdgpu_kernel void @inreg(ptr addrspace(1) %out, i32 %i) #0 {
  %a = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %i, ptr addrspace(5) %a.at
  call void @put_inreg(ptr addrspace(5) inreg %a)
  ret void
}

; CHECK-LABEL: @inreg_flat(
; CHECK: %a = alloca
define amdgpu_kernel void @inreg_flat(ptr addrspace(1) %out, i32 %i) #0 {
  %a = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %i, ptr addrspace(5) %a.at
  %f = addrspacecast ptr addrspace(5) %a to ptr
  call void @put_flat_inreg(ptr inreg %f)
  ret void
}

; CHECK-LABEL: @inreg_result(
; CHECK: %a = alloca
define amdgpu_kernel void @inreg_result(ptr addrspace(1) %out, i32 %i) #0 {
  %a = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %i, ptr addrspace(5) %a.at
  %f = addrspacecast ptr addrspace(5) %a to ptr
  %r = call inreg ptr @identity(ptr %f)
  store i32 0, ptr %r
  ret void
}

; CHECK-LABEL: @byval(
; CHECK: %a = alloca
define amdgpu_kernel void @byval(ptr addrspace(1) %out, i32 %i) #0 {
  %a = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %i, ptr addrspace(5) %a.at
  call void @put_byval(ptr addrspace(5) byval(i32) %a)
  ret void
}

; CHECK-LABEL: @variadic(
; CHECK: %a = alloca
define amdgpu_kernel void @variadic(ptr addrspace(1) %out, i32 %i) #0 {
  %a = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %i, ptr addrspace(5) %a.at
  call void (ptr addrspace(5), ...) @put_variadic(ptr addrspace(5) %a)
  ret void
}

; CHECK-LABEL: @naked(
; CHECK: %a = alloca
define amdgpu_kernel void @naked(ptr addrspace(1) %out, i32 %i) #0 {
  %a = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %i, ptr addrspace(5) %a.at
  call void @assembly(ptr addrspace(5) %a)
  ret void
}

; CHECK-LABEL: @other_convention(
; CHECK: %a = alloca
define amdgpu_kernel void @other_convention(ptr addrspace(1) %out, i32 %i) #0 {
  %a = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %i, ptr addrspace(5) %a.at
  call amdgpu_gfx void @put_gfx(ptr addrspace(5) %a)
  ret void
}

; CHECK-LABEL: @forced_tail_call(
; CHECK: %a = alloca
define amdgpu_kernel void @forced_tail_call(ptr addrspace(1) %out, i32 %i) #0 {
  %a = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %i, ptr addrspace(5) %a.at
  call void @tail(ptr addrspace(5) %a)
  ret void
}

; CHECK-LABEL: @block_addresses(
; CHECK: %a = alloca
define amdgpu_kernel void @block_addresses(ptr addrspace(1) %out, i32 %i) #0 {
  %a = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %i, ptr addrspace(5) %a.at
  call void @jumps(ptr addrspace(5) %a)
  ret void
}

; CHECK-LABEL: @recursive(
; CHECK: %a = alloca
define amdgpu_kernel void @recursive(ptr addrspace(1) %out, i32 %i) #0 {
  %a = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %i, ptr addrspace(5) %a.at
  call void @again(ptr addrspace(5) %a)
  ret void
}

; CHECK-LABEL: @returned(
; CHECK: %a = alloca
define amdgpu_kernel void @returned(ptr addrspace(1) %out, i32 %i) #0 {
  %a = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %i, ptr addrspace(5) %a.at
  %r = call ptr addrspace(5) @private_identity(ptr addrspace(5) %a)
  store i32 0, ptr addrspace(5) %r
  ret void
}

; CHECK-LABEL: @debug_information(
; CHECK: %a = getelementptr
define amdgpu_kernel void @debug_information(ptr addrspace(1) %out, i32 %i) #0 {
  %a = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %i, ptr addrspace(5) %a.at
  call void @described(ptr addrspace(5) %a)
  ret void
}

; CHECK-LABEL: define internal void @put(
define internal void @put(ptr addrspace(5) %p) #0 {
  store i32 1, ptr addrspace(5) %p
  ; Only a comment says musttail.
  ret void
}

define internal void @flat_tail(ptr %p, i32 %n) #0 {
  store i32 1, ptr %p
  musttail call void @flat_elsewhere(ptr null, i32 0)
  ret void
}

declare void @flat_elsewhere(ptr, i32)

define internal void @put_inreg(ptr addrspace(5) inreg %p) #0 {
  store i32 1, ptr addrspace(5) %p
  ret void
}

define internal void @put_flat_inreg(ptr inreg %p) #0 {
  store i32 1, ptr %p
  ret void
}

define internal inreg ptr @identity(ptr %p) #0 {
  store i32 1, ptr %p
  ret ptr %p
}

define internal void @put_byval(ptr addrspace(5) byval(i32) %p) #0 {
  store i32 1, ptr addrspace(5) %p
  ret void
}

define internal void @put_variadic(ptr addrspace(5) %p, ...) #0 {
  store i32 1, ptr addrspace(5) %p
  ret void
}

define internal void @assembly(ptr addrspace(5) %p) naked #0 {
  call void asm sideeffect "s_nop 0", ""()
  unreachable
}

define internal amdgpu_gfx void @put_gfx(ptr addrspace(5) %p) #0 {
  store i32 1, ptr addrspace(5) %p
  ret void
}

define internal void @tail(ptr addrspace(5) %p) #0 {
  store i32 1, ptr addrspace(5) %p
  musttail call void @elsewhere(ptr addrspace(5) null)
  ret void
}

declare void @elsewhere(ptr addrspace(5))

define internal void @jumps(ptr addrspace(5) %p) #0 {
  store i32 1, ptr addrspace(5) %p
  indirectbr ptr blockaddress(@jumps, %end), [label %end]
end:
  ret void
}

define internal void @again(ptr addrspace(5) %p) #0 {
  store i32 1, ptr addrspace(5) %p
  call void @again(ptr addrspace(5) %p)
  ret void
}

define internal ptr addrspace(5) @private_identity(ptr addrspace(5) %p) #0 {
  store i32 1, ptr addrspace(5) %p
  ret ptr addrspace(5) %p
}

define internal void @described(ptr addrspace(5) %p) #0 !dbg !2 {
  store i32 1, ptr addrspace(5) %p
  ret void
}

attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="1,64" }
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!3}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "")
!2 = distinct !DISubprogram(name: "described", file: !1, type: !DISubroutineType(types: !{}), unit: !0, spFlags: DISPFlagDefinition)
!3 = !{i32 2, !"Debug Info Version", i32 3}
