; The access that claims more than @v states reaches it through a select, a phi or a freeze, or is a copy.
; Right: @v is as aligned as with llc alone, also in the tightest frame.
; RUN: cases %s --no-super-align --verify ir | filecheck %s
; CHECK-COUNT-7: {{^  v at (0|16|32|48|64|80):}}

target triple = "amdgcn-amd-amdhsa"
@odd = internal addrspace(3) global [9 x i32] poison, align 4
@v = internal addrspace(3) global [17 x i8] poison, align 1
attributes #0 = { "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="1,64" }

;--- select
define amdgpu_kernel void @k(i1 %c) #0 {
  store volatile i32 9, ptr addrspace(3) @odd, align 4
  %p = select i1 %c, ptr addrspace(3) @v, ptr addrspace(3) null
  store <4 x i32> zeroinitializer, ptr addrspace(3) %p, align 16
  ret void
}

;--- select-with-null-first
define amdgpu_kernel void @k(i1 %c) #0 {
  store volatile i32 9, ptr addrspace(3) @odd, align 4
  %p = select i1 %c, ptr addrspace(3) addrspacecast (ptr null to ptr addrspace(3)), ptr addrspace(3) @v
  store <4 x i32> zeroinitializer, ptr addrspace(3) %p, align 16
  ret void
}

;--- freeze
define amdgpu_kernel void @k() #0 {
  store volatile i32 9, ptr addrspace(3) @odd, align 4
  %p = freeze ptr addrspace(3) @v
  store <4 x i32> zeroinitializer, ptr addrspace(3) %p, align 16
  ret void
}

;--- comment-names-a-pointer
define amdgpu_kernel void @k(i32 %i) #0 {
  store volatile i32 9, ptr addrspace(3) @odd, align 4
  ; This indexes ptr addrspace(3) @v
  %p = getelementptr <4 x i32>, ptr addrspace(3) @v, i32 %i
  store <4 x i32> zeroinitializer, ptr addrspace(3) %p, align 16
  ret void
}

;--- copy-with-a-comma-among-its-attributes
define amdgpu_kernel void @k(ptr addrspace(1) %in) #0 {
  store volatile i32 9, ptr addrspace(3) @odd, align 4
  call void @llvm.memset.p3.i32(ptr addrspace(3) captures(address, read_provenance) align(16) @v, i8 0, i32 16, i1 true)
  ret void
}

;--- phi
define amdgpu_kernel void @k(i1 %c) #0 {
entry:
  store volatile i32 9, ptr addrspace(3) @odd, align 4
  br label %loop
loop:
  %p = phi ptr addrspace(3) [ @v, %entry ], [ %next, %loop ]
  store <4 x i32> zeroinitializer, ptr addrspace(3) %p, align 16
  %next = getelementptr i8, ptr addrspace(3) %p, i32 16
  br i1 %c, label %loop, label %end
end:
  ret void
}

;--- copy
define amdgpu_kernel void @k(ptr addrspace(1) %in) #0 {
  store volatile i32 9, ptr addrspace(3) @odd, align 4
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) align 16 @v, ptr addrspace(1) align 16 %in, i32 16, i1 true)
  ret void
}
