; Code that addresses LDS by number may use any byte, so the frame gets no slice. Comparisons with null, and addresses
; computed from a variable, are not such code.
; RUN: ldslower %s --verify ir -o %t.ll && filecheck %s < %t.ll
; RUN: ldslower %t.ll --verify none -o - | cmp - %t.ll

target triple = "amdgcn-amd-amdhsa"

@v = internal addrspace(3) global [16 x i32] poison, align 16
@numbers = addrspace(4) constant ptr addrspace(3) inttoptr (i32 64 to ptr addrspace(3))

; CHECK-LABEL: @from_null(
; CHECK: %a = alloca
define amdgpu_kernel void @from_null(ptr addrspace(1) %out, i32 %i) #0 {
  %a = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %i, ptr addrspace(5) %a.at
  %l = getelementptr i32, ptr addrspace(3) null, i32 %i
  store i32 9, ptr addrspace(3) %l
  ret void
}

; CHECK-LABEL: @constant(
; CHECK: %a = alloca
define amdgpu_kernel void @constant(ptr addrspace(1) %out, i32 %i) #0 {
  %a = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %i, ptr addrspace(5) %a.at
  store i32 9, ptr addrspace(3) inttoptr (i32 64 to ptr addrspace(3))
  ret void
}

; CHECK-LABEL: @nested_constant(
; CHECK: %a = alloca
define amdgpu_kernel void @nested_constant(ptr addrspace(1) %out, i32 %i) #0 {
  %a = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %i, ptr addrspace(5) %a.at
  store i32 9, ptr addrspacecast (ptr addrspace(3) getelementptr (i8, ptr addrspace(3) zeroinitializer, i32 8) to ptr)
  ret void
}

; CHECK-LABEL: @computed(
; CHECK: %a = alloca
define amdgpu_kernel void @computed(ptr addrspace(1) %out, i32 %i) #0 {
  %a = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %i, ptr addrspace(5) %a.at
  %n = shl i32 %i, 2
  %l = inttoptr i32 %n to ptr addrspace(3)
  store i32 9, ptr addrspace(3) %l
  ret void
}

; CHECK-LABEL: @loaded(
; CHECK: %a = alloca
define amdgpu_kernel void @loaded(ptr addrspace(1) %out, i32 %i) #0 {
  %a = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %i, ptr addrspace(5) %a.at
  %n = load i32, ptr addrspace(1) %out
  %l = inttoptr i32 %n to ptr addrspace(3)
  store i32 9, ptr addrspace(3) %l
  ret void
}

; CHECK-LABEL: @loop_from_null(
; CHECK: %a = alloca
define amdgpu_kernel void @loop_from_null(ptr addrspace(1) %out, i32 %i) #0 {
  %a = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %i, ptr addrspace(5) %a.at
  br label %loop
loop:
  %l = phi ptr addrspace(3) [ null, %0 ], [ %next, %loop ]
  store i32 9, ptr addrspace(3) %l
  %next = getelementptr i32, ptr addrspace(3) %l, i32 1
  %c = icmp eq i32 %i, 0
  br i1 %c, label %loop, label %end
end:
  ret void
}

; CHECK-LABEL: @from_initializer(
; CHECK: %a = alloca
define amdgpu_kernel void @from_initializer(ptr addrspace(1) %out, i32 %i) #0 {
  %a = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %i, ptr addrspace(5) %a.at
  %l = load ptr addrspace(3), ptr addrspace(4) @numbers
  store i32 9, ptr addrspace(3) %l
  ret void
}

; CHECK-LABEL: @on_several_lines(
; CHECK: %a = alloca
define amdgpu_kernel void @on_several_lines(ptr addrspace(1) %out, i32 %i) #0 {
  %a = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %i, ptr addrspace(5) %a.at
  %l = getelementptr i32, ptr addrspace(3)
    null, i32 %i
  store i32 9, ptr addrspace(3) %l
  ret void
}

; CHECK-LABEL: @null_of_the_target(
; CHECK: %a = getelementptr
define amdgpu_kernel void @null_of_the_target(ptr addrspace(1) %out, i32 %i) #0 {
  %a = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %i, ptr addrspace(5) %a.at
  store ptr addrspace(3) inttoptr (i32 -1 to ptr addrspace(3)), ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: @in_callee(
; CHECK: %a = alloca
define amdgpu_kernel void @in_callee(ptr addrspace(1) %out, i32 %i) #0 {
  %a = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %i, ptr addrspace(5) %a.at
  call void @from_zero()
  ret void
}

; CHECK-LABEL: @compared(
; CHECK: %a = getelementptr
define amdgpu_kernel void @compared(ptr addrspace(1) %out, i32 %i) #0 {
  %a = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %i, ptr addrspace(5) %a.at
  %c = icmp eq ptr addrspace(3) @v, null
  ; store i32 9, ptr addrspace(3) null
  store i1 %c, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: @optional(
; CHECK: %a = getelementptr
define amdgpu_kernel void @optional(ptr addrspace(1) %out, i32 %i) #0 {
  %a = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %i, ptr addrspace(5) %a.at
  %c = icmp eq i32 %i, 0
  %l = select i1 %c, ptr addrspace(3) @v, ptr addrspace(3) null
  store i32 9, ptr addrspace(3) %l
  ret void
}

; CHECK-LABEL: @swizzled(
; CHECK: %a = getelementptr
define amdgpu_kernel void @swizzled(ptr addrspace(1) %out, i32 %i) #0 {
  %a = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  %a.at = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %i, ptr addrspace(5) %a.at
  %base = ptrtoint ptr addrspace(3) @v to i32
  %n = xor i32 %base, %i
  %l = inttoptr i32 %n to ptr addrspace(3)
  store i32 9, ptr addrspace(3) %l
  ret void
}

; CHECK-LABEL: @from_zero(
define internal void @from_zero() #0 {
  store i32 9, ptr addrspace(3) null
  ret void
}

attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="1,64" }
