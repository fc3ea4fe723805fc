; A wave may be short here, so the lanes take turns at a scatter, in a loop. Right: the load of the values moves into
; that loop only if no turn can overwrite what a later one reads. Otherwise the whole vector is loaded first.
; RUN: ldslower %s --verify none --distribute --no-overlay -o - | filecheck %s --check-prefix COPY

target triple = "amdgcn-amd-amdhsa"
@a = internal addrspace(3) global [1024 x i32] poison, align 16
@b = internal addrspace(3) global [1024 x i32] poison, align 16

; Different variables do not overlap.
; COPY-LABEL: define {{.*}} @two_variables(
; COPY-NOT: load <4 x i32>
; COPY: load i32
define amdgpu_kernel void @two_variables() {
  %values = load <4 x i32>, ptr addrspace(3) @a
  %places = getelementptr i32, ptr addrspace(3) @b, <4 x i32> <i32 3, i32 2, i32 1, i32 0>
  call void @llvm.masked.scatter.v4i32.v4p3(<4 x i32> %values, <4 x ptr addrspace(3)> align 4 %places, <4 x i1> splat (i1 true))
  ret void
}

; The scatter reverses the elements in place.
; COPY-LABEL: define {{.*}} @one_variable(
; COPY: load <4 x i32>
define amdgpu_kernel void @one_variable() {
  %values = load <4 x i32>, ptr addrspace(3) @a
  %places = getelementptr i32, ptr addrspace(3) @a, <4 x i32> <i32 3, i32 2, i32 1, i32 0>
  call void @llvm.masked.scatter.v4i32.v4p3(<4 x i32> %values, <4 x ptr addrspace(3)> align 4 %places, <4 x i1> splat (i1 true))
  ret void
}

; Global memory is not LDS.
; COPY-LABEL: define {{.*}} @global_to_lds(
; COPY-NOT: load <4 x i32>
; COPY: load i32
define amdgpu_kernel void @global_to_lds(ptr addrspace(1) %io) {
  %values = load <4 x i32>, ptr addrspace(1) %io
  %places = getelementptr i32, ptr addrspace(3) @a, <4 x i32> <i32 3, i32 2, i32 1, i32 0>
  call void @llvm.masked.scatter.v4i32.v4p3(<4 x i32> %values, <4 x ptr addrspace(3)> align 4 %places, <4 x i1> splat (i1 true))
  ret void
}

; A flat pointer may point into LDS.
; COPY-LABEL: define {{.*}} @flat_to_lds(
; COPY: load <4 x i32>
define amdgpu_kernel void @flat_to_lds(ptr %flat) {
  %values = load <4 x i32>, ptr %flat
  %places = getelementptr i32, ptr addrspace(3) @a, <4 x i32> <i32 3, i32 2, i32 1, i32 0>
  call void @llvm.masked.scatter.v4i32.v4p3(<4 x i32> %values, <4 x ptr addrspace(3)> align 4 %places, <4 x i1> splat (i1 true))
  ret void
}

; noalias says that the buffers are apart.
; COPY-LABEL: define {{.*}} @restricted_arguments(
; COPY-NOT: load <4 x i32>
; COPY: load i32
define amdgpu_kernel void @restricted_arguments(ptr addrspace(1) noalias %from, ptr addrspace(1) %to) {
  %values = load <4 x i32>, ptr addrspace(1) %from
  %places = getelementptr i32, ptr addrspace(1) %to, <4 x i32> <i32 3, i32 2, i32 1, i32 0>
  call void @llvm.masked.scatter.v4i32.v4p1(<4 x i32> %values, <4 x ptr addrspace(1)> align 4 %places, <4 x i1> splat (i1 true))
  ret void
}

; They may be one buffer.
; COPY-LABEL: define {{.*}} @plain_arguments(
; COPY: load <4 x i32>
define amdgpu_kernel void @plain_arguments(ptr addrspace(1) %from, ptr addrspace(1) %to) {
  %values = load <4 x i32>, ptr addrspace(1) %from
  %places = getelementptr i32, ptr addrspace(1) %to, <4 x i32> <i32 3, i32 2, i32 1, i32 0>
  call void @llvm.masked.scatter.v4i32.v4p1(<4 x i32> %values, <4 x ptr addrspace(1)> align 4 %places, <4 x i1> splat (i1 true))
  ret void
}

; An address made from a number may lie in @a.
; COPY-LABEL: define {{.*}} @unknown_pointer(
; COPY: load <4 x i32>
define amdgpu_kernel void @unknown_pointer(i32 %n) {
  %from = inttoptr i32 %n to ptr addrspace(3)
  %values = load <4 x i32>, ptr addrspace(3) %from
  %places = getelementptr i32, ptr addrspace(3) @a, <4 x i32> <i32 3, i32 2, i32 1, i32 0>
  call void @llvm.masked.scatter.v4i32.v4p3(<4 x i32> %values, <4 x ptr addrspace(3)> align 4 %places, <4 x i1> splat (i1 true))
  ret void
}

; All names for dynamic LDS have one address.
; COPY-LABEL: define {{.*}} @dynamic_names(
; COPY: load <4 x i32>
@first = external addrspace(3) global [0 x i32], align 16
@second = external addrspace(3) global [0 x i32], align 16
define amdgpu_kernel void @dynamic_names() {
  %values = load <4 x i32>, ptr addrspace(3) @first
  %places = getelementptr i32, ptr addrspace(3) @second, <4 x i32> <i32 3, i32 2, i32 1, i32 0>
  call void @llvm.masked.scatter.v4i32.v4p3(<4 x i32> %values, <4 x ptr addrspace(3)> align 4 %places, <4 x i1> splat (i1 true))
  ret void
}
