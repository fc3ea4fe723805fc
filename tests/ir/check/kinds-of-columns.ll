; What the cells of a table must hold, by the kind of their column. The kernel has a frame
; of 48 bytes, in which its four work-items have slices of stride 8 from address 16.
; RUN: cases %s --audit | filecheck %s

target triple = "amdgcn-amd-amdhsa"
@llvm.amdgcn.kernel.k.lds = internal addrspace(3) global [48 x i8] poison, align 4, !absolute_symbol !{i32 0, i32 1}
define void @f() {
  %id = call i32 @llvm.amdgcn.lds.kernel.id()
  %cell = getelementptr [1 x i32], ptr addrspace(4) @ldslower.table.0, i32 %id, i32 0
  %address = load i32, ptr addrspace(4) %cell
  %pointer = inttoptr i32 %address to ptr addrspace(3)
  store volatile i32 1, ptr addrspace(3) %pointer
  ret void
}
define amdgpu_kernel void @k() "amdgpu-lds-size"="48" !reqd_work_group_size !{i32 2, i32 2, i32 1} !llvm.amdgcn.lds.kernel.id !{i32 0} !ldslower.frame !{!0} {
  store volatile i32 1, ptr addrspace(3) @llvm.amdgcn.kernel.k.lds
  call void @f()
  ret void
}
!0 = !{!"s", !"", !"slice", i32 16, i32 4, i32 4, i32 8}

;--- slice
; CHECK-LABEL: --- slice:
; CHECK-NEXT: sound
@ldslower.table.0 = internal addrspace(4) externally_initialized constant [1 x [1 x i32]] [[1 x i32] [i32 16]], !ldslower.table !{!1}
!1 = !{!"s", !"", !"slice", i32 0, i32 4, i32 4, i32 8}

;--- slice-elsewhere
; CHECK-LABEL: --- slice-elsewhere:
; CHECK-NEXT: kernel @k: cell:
; CHECK-NOT: kernel @
@ldslower.table.0 = internal addrspace(4) externally_initialized constant [1 x [1 x i32]] [[1 x i32] [i32 8]], !ldslower.table !{!1}
!1 = !{!"s", !"", !"slice", i32 0, i32 4, i32 4, i32 8}

;--- stride
; CHECK-LABEL: --- stride:
; CHECK-NEXT: sound
@ldslower.table.0 = internal addrspace(4) externally_initialized constant [1 x [1 x i32]] [[1 x i32] [i32 8]], !ldslower.table !{!1}
!1 = !{!"s", !"", !"stride", i32 0, i32 4, i32 4, i32 0}

;--- another-stride
; CHECK-LABEL: --- another-stride:
; CHECK-NEXT: kernel @k: cell:
; CHECK-NOT: kernel @
@ldslower.table.0 = internal addrspace(4) externally_initialized constant [1 x [1 x i32]] [[1 x i32] [i32 16]], !ldslower.table !{!1}
!1 = !{!"s", !"", !"stride", i32 0, i32 4, i32 4, i32 0}

;--- slice-taken-for-a-variable
; CHECK-LABEL: --- slice-taken-for-a-variable:
; CHECK-NEXT: kernel @k: cell:
; CHECK-NOT: kernel @
@ldslower.table.0 = internal addrspace(4) externally_initialized constant [1 x [1 x i32]] [[1 x i32] [i32 16]], !ldslower.table !{!1}
!1 = !{!"s", !"", !"variable", i32 0, i32 4, i32 4, i32 0}

;--- dynamic
; CHECK-LABEL: --- dynamic:
; CHECK-NEXT: sound
@ldslower.table.0 = internal addrspace(4) externally_initialized constant [1 x [1 x i32]] [[1 x i32] [i32 48]], !ldslower.table !{!1}
!1 = !{!"d", !"", !"dynamic", i32 0, i32 0, i32 16, i32 0}

;--- dynamic-inside-the-frame
; CHECK-LABEL: --- dynamic-inside-the-frame:
; CHECK-NEXT: kernel @k: cell:
; CHECK-NOT: kernel @
@ldslower.table.0 = internal addrspace(4) externally_initialized constant [1 x [1 x i32]] [[1 x i32] [i32 32]], !ldslower.table !{!1}
!1 = !{!"d", !"", !"dynamic", i32 0, i32 0, i32 16, i32 0}

;--- dynamic-misaligned
; CHECK-LABEL: --- dynamic-misaligned:
; CHECK-NEXT: kernel @k: alignment:
; CHECK-NOT: kernel @
@ldslower.table.0 = internal addrspace(4) externally_initialized constant [1 x [1 x i32]] [[1 x i32] [i32 48]], !ldslower.table !{!1}
!1 = !{!"d", !"", !"dynamic", i32 0, i32 0, i32 32, i32 0}
