; How a function finds a variable that several kernels hold.
; RUN: cases %s | filecheck %s

target triple = "amdgcn-amd-amdhsa"
attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="256,256" }

;--- fixed
; Both budgets allow one address.
; CHECK-LABEL: --- fixed:
; CHECK: lookups: 0
; CHECK: shared at [[ADDRESS:[0-9]+]]: fixed
; CHECK: shared at [[ADDRESS]]: fixed
@shared = internal addrspace(3) global [64 x i8] poison, align 4
@p = internal addrspace(3) global [64 x i8] poison, align 4, !absolute_symbol !{i32 0, i32 1}
@q = internal addrspace(3) global [64 x i8] poison, align 4, !absolute_symbol !{i32 64, i32 65}

define internal void @f() #0 {
  store volatile i8 1, ptr addrspace(3) @shared, align 1
  ret void
}

define amdgpu_kernel void @j() #0 {
  store volatile i8 1, ptr addrspace(3) @p, align 1
  call void @f()
  ret void
}

define amdgpu_kernel void @k() #0 {
  store volatile i8 1, ptr addrspace(3) @q, align 1
  call void @f()
  ret void
}

;--- looked-up
; One address would cost one of the kernels occupancy.
; CHECK-LABEL: --- looked-up:
; CHECK: lookups: 1
; CHECK: @j: 8192 bytes
; CHECK: @k: 8192 bytes
; CHECK: shared at {{[0-9]+}}: table
@shared = internal addrspace(3) global [64 x i8] poison, align 4
@p = internal addrspace(3) global [8128 x i8] poison, align 4, !absolute_symbol !{i32 0, i32 1}
@q = internal addrspace(3) global [8128 x i8] poison, align 4, !absolute_symbol !{i32 64, i32 65}

define internal void @f() #0 {
  store volatile i8 1, ptr addrspace(3) @shared, align 1
  ret void
}

define amdgpu_kernel void @j() #0 {
  store volatile i8 1, ptr addrspace(3) @p, align 1
  call void @f()
  ret void
}

define amdgpu_kernel void @k() #0 {
  store volatile i8 1, ptr addrspace(3) @q, align 1
  call void @f()
  ret void
}

;--- kernel-strategy --strategy kernel --refused
; CHECK-LABEL: --- kernel-strategy:
; CHECK: @shared: kernels @j and @k
@shared = internal addrspace(3) global [64 x i8] poison, align 4
@p = internal addrspace(3) global [64 x i8] poison, align 4, !absolute_symbol !{i32 0, i32 1}
@q = internal addrspace(3) global [64 x i8] poison, align 4, !absolute_symbol !{i32 64, i32 65}

define internal void @f() #0 {
  store volatile i8 1, ptr addrspace(3) @shared, align 1
  ret void
}

define amdgpu_kernel void @j() #0 {
  store volatile i8 1, ptr addrspace(3) @p, align 1
  call void @f()
  ret void
}

define amdgpu_kernel void @k() #0 {
  store volatile i8 1, ptr addrspace(3) @q, align 1
  call void @f()
  ret void
}

;--- constants --strategy table --text
; Constants that hold a looked-up variable become instructions.
; CHECK-LABEL: --- constants:
; CHECK: define internal void @f
; CHECK-NOT: {{@[ab]([ ,>]|$)}}
; CHECK: ret void
@a = internal addrspace(3) global [16 x i8] poison, align 4
@b = internal addrspace(3) global [16 x i8] poison, align 4

define internal void @f() #0 {
  store <2 x ptr addrspace(3)> <ptr addrspace(3) @a, ptr addrspace(3) @b>, ptr addrspace(1) null
  store { i32, ptr } { i32 ptrtoint (ptr addrspace(3) @a to i32), ptr addrspacecast (ptr addrspace(3)
  getelementptr (i8, ptr addrspace(3) @b, i32 4) to ptr) }, ptr addrspace(1) null
  switch i32 0, label %end [ i32 1, label %end ]
end:
  %p = phi ptr addrspace(3) [ getelementptr (i8, ptr addrspace(3) @a, i32 8), %0 ],
  [ getelementptr(i8,ptr addrspace(3) @a,i32 8), %0 ]
  store volatile i8 0, ptr addrspace(3) %p
  ret void
}

define amdgpu_kernel void @k() #0 {
  call void @f()
  ret void
}

;--- untrue-attributes --strategy table --text
; They go from the function, its callers and the calls, and stay on the unrelated kernel.
; CHECK-LABEL: --- untrue-attributes:
; CHECK-NOT: {{amdgpu-no-lds-kernel-id|#1}}
; CHECK: void @k()
; CHECK: call void @g(){{( #[02-9])? *$}}
; CHECK: define amdgpu_kernel void @unrelated() #0 #1 {
@a = internal addrspace(3) global [16 x i8] poison, align 4

define internal void @f() #0 "amdgpu-no-lds-kernel-id" memory(argmem: readwrite) {
  store volatile i8 1, ptr addrspace(3) @a, align 1
  ret void
}

define internal void @g() #0 {
  call void @f() "amdgpu-no-lds-kernel-id" memory(argmem: readwrite)
  ret void
}

define amdgpu_kernel void @k() #0 {
  call void @g() #1
  ret void
}

define amdgpu_kernel void @unrelated() #0 #1 {
  ret void
}

attributes #1 = { "amdgpu-no-lds-kernel-id" memory(argmem: readwrite) }
