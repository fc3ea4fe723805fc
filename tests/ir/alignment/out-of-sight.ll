; @bins states no alignment. Packed tightly behind @text, it would lie at an odd address, which LLVM never gives it.
; Right: it does so only while all its accesses are in sight. However its address gets away, it is aligned to 16.
; RUN: cases %s --no-lds-in '*' --strategy table | filecheck %s

target triple = "amdgcn-amd-amdhsa"
@text = internal addrspace(3) global [35 x i8] poison, align 4
declare void @unseen(ptr addrspace(3))
attributes #0 = { "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="64,64" }

define amdgpu_kernel void @k(ptr addrspace(1) %out) #0 {
  store volatile i8 1, ptr addrspace(3) @text
  store volatile i8 1, ptr addrspace(3) @bins
  call void @use(ptr addrspace(3) @bins, ptr addrspace(1) %out)
  ret void
}

;--- in-sight
; CHECK-LABEL: --- in-sight:
; CHECK: bins at 35:
@bins = internal addrspace(3) global [17 x i8] poison, align 1
define internal void @use(ptr addrspace(3) %p, ptr addrspace(1) %out) #0 {
  call void @llvm.memcpy.p1.p3.i32(ptr addrspace(1) %out, ptr addrspace(3) %p, i32 17, i1 false)
  ret void
}

;--- integer
; CHECK-LABEL: --- integer:
; CHECK: bins at {{0|48}}:
@bins = internal addrspace(3) global [17 x i8] poison, align 1
define internal void @use(ptr addrspace(3) %p, ptr addrspace(1) %out) #0 {
  %number = ptrtoint ptr addrspace(3) %p to i32
  %next = add i32 %number, 4
  %word = inttoptr i32 %next to ptr addrspace(3)
  %old = atomicrmw add ptr addrspace(3) %word, i32 1 monotonic, align 4
  ret void
}

;--- memory
; CHECK-LABEL: --- memory:
; CHECK: bins at {{0|48}}:
@bins = internal addrspace(3) global [17 x i8] poison, align 1
define internal void @use(ptr addrspace(3) %p, ptr addrspace(1) %out) #0 {
  store ptr addrspace(3) %p, ptr addrspace(1) %out
  ret void
}

;--- unseen-call
; CHECK-LABEL: --- unseen-call:
; CHECK: bins at {{0|48}}:
@bins = internal addrspace(3) global [17 x i8] poison, align 1
define internal void @use(ptr addrspace(3) %p, ptr addrspace(1) %out) #0 {
  call void @unseen(ptr addrspace(3) %p)
  ret void
}

;--- weak-callee
; CHECK-LABEL: --- weak-callee:
; CHECK: bins at {{0|48}}:
@bins = internal addrspace(3) global [17 x i8] poison, align 1
define weak void @use(ptr addrspace(3) %p, ptr addrspace(1) %out) #0 {
  ret void
}

;--- exported
; CHECK-LABEL: --- exported:
; CHECK: bins at {{0|48}}:
@bins = addrspace(3) global [17 x i8] poison, align 1
define internal void @use(ptr addrspace(3) %p, ptr addrspace(1) %out) #0 {
  ret void
}

;--- returned
; CHECK-LABEL: --- returned:
; CHECK: bins at {{0|48}}:
@bins = internal addrspace(3) global [17 x i8] poison, align 1
define internal ptr addrspace(3) @where() #0 {
  ret ptr addrspace(3) @bins
}
define internal void @use(ptr addrspace(3) %p, ptr addrspace(1) %out) #0 {
  %word = call ptr addrspace(3) @where()
  store i32 0, ptr addrspace(3) %word, align 4
  ret void
}

;--- alias
; CHECK-LABEL: --- alias:
; CHECK: bins at {{0|48}}:
@bins = internal addrspace(3) global [17 x i8] poison, align 1
@words = internal alias i32, ptr addrspace(3) @bins
define internal void @use(ptr addrspace(3) %p, ptr addrspace(1) %out) #0 {
  store i32 0, ptr addrspace(3) @words, align 4
  ret void
}

;--- intrinsic
; CHECK-LABEL: --- intrinsic:
; CHECK: bins at {{0|48}}:
@bins = internal addrspace(3) global [17 x i8] poison, align 1
define internal void @use(ptr addrspace(3) %p, ptr addrspace(1) %out) #0 {
  %count = call i32 @llvm.amdgcn.ds.append.p3(ptr addrspace(3) %p, i1 false)
  ret void
}
