; LLVM still reads a name for a type that is no struct, so an instruction need not spell `addrspace(3)`.
; Right: an address by number keeps the alloca in scratch all the same, and an access's alignment is still heeded.
; RUN: cases %s --verify ir | filecheck %s

target triple = "amdgcn-amd-amdhsa"
%lds = type ptr addrspace(3)
%same = type %lds
define amdgpu_kernel void @k(i32 %i) #0 {
  %a = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %i, ptr addrspace(5) %a.at
  call void @f(i32 %i)
  ret void
}
attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="1,64" }

;--- null
; CHECK-LABEL: --- null:
; CHECK: %a stays: @f addresses LDS by number
define internal void @f(i32 %i) #0 {
  %l = getelementptr i32, %lds null, i32 %i
  store i32 9, %lds %l
  ret void
}

;--- computed
; CHECK-LABEL: --- computed:
; CHECK: %a stays: @f addresses LDS by number
define internal void @f(i32 %i) #0 {
  %l = inttoptr i32 %i to %same
  store i32 9, %same %l
  ret void
}

;--- variables --no-super-align
; CHECK-LABEL: --- variables:
; CHECK: %a at {{[0-9]+}}: slice
; CHECK: wide at {{0|1280|1328}}:
@odd = internal addrspace(3) global [9 x i32] poison, align 4
@wide = internal addrspace(3) global [16 x i8] poison, align 1
define internal void @f(i32 %i) #0 {
  store volatile i32 9, %lds @odd, align 4
  store volatile <4 x i32> zeroinitializer, %lds @wide, align 16
  ret void
}
