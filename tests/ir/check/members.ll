; The records of a struct's members: name, scope, kind, address, size, alignment and stride. The group has four work-
; items.
; RUN: cases %s --audit | filecheck %s

target triple = "amdgcn-amd-amdhsa"
@llvm.amdgcn.kernel.k.lds = internal addrspace(3) global [64 x i8] poison, align 4, !absolute_symbol !{i32 0, i32 1}

;--- neighbours
; CHECK-LABEL: --- neighbours:
; CHECK-NEXT: sound
define amdgpu_kernel void @k() "amdgpu-lds-size"="128" "amdgpu-flat-work-group-size"="1,4" !ldslower.frame !{!{!"a", !"", !"variable", i32 0, i32 32, i32 4, i32 0}, !{!"b", !"", !"variable", i32 32, i32 32, i32 4, i32 0}} {
  store volatile i32 1, ptr addrspace(3) @llvm.amdgcn.kernel.k.lds
  ret void
}

;--- overlap
; CHECK-LABEL: --- overlap:
; CHECK-NEXT: kernel @k: overlap:
; CHECK-NOT: kernel @
define amdgpu_kernel void @k() "amdgpu-lds-size"="128" "amdgpu-flat-work-group-size"="1,4" !ldslower.frame !{!{!"a", !"", !"variable", i32 0, i32 33, i32 4, i32 0}, !{!"b", !"", !"variable", i32 32, i32 32, i32 4, i32 0}} {
  store volatile i32 1, ptr addrspace(3) @llvm.amdgcn.kernel.k.lds
  ret void
}

;--- misaligned
; CHECK-LABEL: --- misaligned:
; CHECK-NEXT: kernel @k: alignment:
; CHECK-NOT: kernel @
define amdgpu_kernel void @k() "amdgpu-lds-size"="128" "amdgpu-flat-work-group-size"="1,4" !ldslower.frame !{!{!"a", !"", !"variable", i32 2, i32 8, i32 4, i32 0}} {
  store volatile i32 1, ptr addrspace(3) @llvm.amdgcn.kernel.k.lds
  ret void
}

;--- outside-the-struct
; CHECK-LABEL: --- outside-the-struct:
; CHECK-NEXT: kernel @k: record:
; CHECK-NOT: kernel @
define amdgpu_kernel void @k() "amdgpu-lds-size"="128" "amdgpu-flat-work-group-size"="1,4" !ldslower.frame !{!{!"a", !"", !"variable", i32 60, i32 8, i32 4, i32 0}} {
  store volatile i32 1, ptr addrspace(3) @llvm.amdgcn.kernel.k.lds
  ret void
}

;--- both-shared
; CHECK-LABEL: --- both-shared:
; CHECK-NEXT: sound
define amdgpu_kernel void @k() "amdgpu-lds-size"="128" "amdgpu-flat-work-group-size"="1,4" !ldslower.frame !{!{!"a", !"", !"shared", i32 0, i32 32, i32 4, i32 0}, !{!"b", !"", !"shared", i32 0, i32 16, i32 4, i32 0}} {
  store volatile i32 1, ptr addrspace(3) @llvm.amdgcn.kernel.k.lds
  ret void
}

;--- one-shared
; CHECK-LABEL: --- one-shared:
; CHECK-NEXT: kernel @k: overlap:
; CHECK-NOT: kernel @
define amdgpu_kernel void @k() "amdgpu-lds-size"="128" "amdgpu-flat-work-group-size"="1,4" !ldslower.frame !{!{!"a", !"", !"shared", i32 0, i32 32, i32 4, i32 0}, !{!"b", !"", !"variable", i32 0, i32 16, i32 4, i32 0}} {
  store volatile i32 1, ptr addrspace(3) @llvm.amdgcn.kernel.k.lds
  ret void
}

;--- interleaved-slices
; CHECK-LABEL: --- interleaved-slices:
; CHECK-NEXT: sound
define amdgpu_kernel void @k() "amdgpu-lds-size"="128" "amdgpu-flat-work-group-size"="1,4" !ldslower.frame !{!{!"s", !"", !"slice", i32 0, i32 4, i32 4, i32 8}, !{!"t", !"", !"slice", i32 4, i32 4, i32 4, i32 8}, !{!"a", !"", !"variable", i32 32, i32 4, i32 4, i32 0}} {
  store volatile i32 1, ptr addrspace(3) @llvm.amdgcn.kernel.k.lds
  ret void
}

;--- inside-the-slices
; CHECK-LABEL: --- inside-the-slices:
; CHECK-NEXT: kernel @k: overlap:
; CHECK-NOT: kernel @
define amdgpu_kernel void @k() "amdgpu-lds-size"="128" "amdgpu-flat-work-group-size"="1,4" !ldslower.frame !{!{!"s", !"", !"slice", i32 0, i32 4, i32 4, i32 8}, !{!"a", !"", !"variable", i32 24, i32 4, i32 4, i32 0}} {
  store volatile i32 1, ptr addrspace(3) @llvm.amdgcn.kernel.k.lds
  ret void
}

;--- shared-inside-the-slices
; CHECK-LABEL: --- shared-inside-the-slices:
; CHECK-NEXT: kernel @k: overlap:
; CHECK-NOT: kernel @
define amdgpu_kernel void @k() "amdgpu-lds-size"="128" "amdgpu-flat-work-group-size"="1,4" !ldslower.frame !{!{!"s", !"", !"slice", i32 0, i32 4, i32 4, i32 8}, !{!"a", !"", !"shared", i32 4, i32 4, i32 4, i32 0}} {
  store volatile i32 1, ptr addrspace(3) @llvm.amdgcn.kernel.k.lds
  ret void
}

;--- stride-below-size
; CHECK-LABEL: --- stride-below-size:
; CHECK-NEXT: kernel @k: overlap:
; CHECK-NOT: kernel @
define amdgpu_kernel void @k() "amdgpu-lds-size"="128" "amdgpu-flat-work-group-size"="1,4" !ldslower.frame !{!{!"s", !"", !"slice", i32 0, i32 8, i32 4, i32 4}} {
  store volatile i32 1, ptr addrspace(3) @llvm.amdgcn.kernel.k.lds
  ret void
}

;--- misaligned-stride
; CHECK-LABEL: --- misaligned-stride:
; CHECK-NEXT: kernel @k: alignment:
; CHECK-NOT: kernel @
define amdgpu_kernel void @k() "amdgpu-lds-size"="128" "amdgpu-flat-work-group-size"="1,4" !ldslower.frame !{!{!"s", !"", !"slice", i32 0, i32 4, i32 4, i32 6}} {
  store volatile i32 1, ptr addrspace(3) @llvm.amdgcn.kernel.k.lds
  ret void
}

;--- last-slice-fits
; CHECK-LABEL: --- last-slice-fits:
; CHECK-NEXT: sound
define amdgpu_kernel void @k() "amdgpu-lds-size"="128" "amdgpu-flat-work-group-size"="1,4" !ldslower.frame !{!{!"s", !"", !"slice", i32 36, i32 4, i32 4, i32 8}} {
  store volatile i32 1, ptr addrspace(3) @llvm.amdgcn.kernel.k.lds
  ret void
}

;--- last-slice-outside
; CHECK-LABEL: --- last-slice-outside:
; CHECK-NEXT: kernel @k: record:
; CHECK-NOT: kernel @
define amdgpu_kernel void @k() "amdgpu-lds-size"="128" "amdgpu-flat-work-group-size"="1,4" !ldslower.frame !{!{!"s", !"", !"slice", i32 40, i32 4, i32 4, i32 8}} {
  store volatile i32 1, ptr addrspace(3) @llvm.amdgcn.kernel.k.lds
  ret void
}

;--- struct-outside-the-frame
; CHECK-LABEL: --- struct-outside-the-frame:
; CHECK-NEXT: frame: @llvm.amdgcn.kernel.k.lds {@tile} at [0, 64)
; CHECK-NOT: kernel @
define amdgpu_kernel void @k() "amdgpu-lds-size"="60" "amdgpu-flat-work-group-size"="1,4" !ldslower.frame !{!{!"tile", !"", !"variable", i32 0, i32 64, i32 4, i32 0}} {
  store volatile i32 1, ptr addrspace(3) @llvm.amdgcn.kernel.k.lds
  ret void
}
