; The optimiser may respell a table lookup in bytes. The kernel's row has a right cell in column 1, and none in column 0.
; Right: a lookup that is certain to read column 1 is sound, and one that may read column 0 is a fault.
; RUN: cases %s --audit | filecheck %s

target triple = "amdgcn-amd-amdhsa"
@llvm.amdgcn.kernel.k.lds = internal addrspace(3) global [8 x i8] poison, align 4, !absolute_symbol !{i32 0, i32 1}
@ldslower.table.0 = internal addrspace(4) externally_initialized constant [1 x [2 x i32]] [[2 x i32] [i32 poison, i32 4]], !ldslower.table !{!0, !1}
define amdgpu_kernel void @k() "amdgpu-lds-size"="8" !llvm.amdgcn.lds.kernel.id !{i32 0} !ldslower.frame !{!2} {
  store volatile i32 1, ptr addrspace(3) @llvm.amdgcn.kernel.k.lds
  %address = call i32 @look_up()
  ret void
}
!0 = !{!"x", !"", !"variable", i32 0, i32 16, i32 4, i32 0}
!1 = !{!"y", !"", !"variable", i32 0, i32 4, i32 4, i32 0}
!2 = !{!"y", !"", !"variable", i32 4, i32 4, i32 4, i32 0}

;--- shift-and-or
; CHECK-LABEL: --- shift-and-or:
; CHECK-NEXT: sound
define i32 @look_up() {
  %id = call i32 @llvm.amdgcn.lds.kernel.id()
  %row = shl i32 %id, 3
  %at = or disjoint i32 %row, 4
  %cell = getelementptr i8, ptr addrspace(4) @ldslower.table.0, i32 %at
  %address = load i32, ptr addrspace(4) %cell
  ret i32 %address
}

;--- first-column
; CHECK-LABEL: --- first-column:
; CHECK-NEXT: kernel @k: cell:
; CHECK-NOT: kernel @
define i32 @look_up() {
  %id = call i32 @llvm.amdgcn.lds.kernel.id()
  %row = mul i32 %id, 8
  %at = add i32 %row, 0
  %cell = getelementptr i8, ptr addrspace(4) @ldslower.table.0, i32 %at
  %address = load i32, ptr addrspace(4) %cell
  ret i32 %address
}

;--- either-column
; CHECK-LABEL: --- either-column:
; CHECK-NEXT: kernel @k: cell:
; CHECK-NOT: kernel @
define i32 @look_up() {
  %id = call i32 @llvm.amdgcn.lds.kernel.id()
  %row = mul i32 %id, 8
  %c = select i1 poison, i32 4, i32 0
  %at = add i32 %row, %c
  %cell = getelementptr i8, ptr addrspace(4) @ldslower.table.0, i32 %at
  %address = load i32, ptr addrspace(4) %cell
  ret i32 %address
}

;--- unknown-offset
; CHECK-LABEL: --- unknown-offset:
; CHECK-NEXT: kernel @k: cell:
; CHECK-NOT: kernel @
define i32 @look_up() {
  %id = call i32 @llvm.amdgcn.lds.kernel.id()
  %at = load i32, ptr null
  %cell = getelementptr i8, ptr addrspace(4) @ldslower.table.0, i32 %at
  %address = load i32, ptr addrspace(4) %cell
  ret i32 %address
}
