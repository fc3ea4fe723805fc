; A named barrier lies at 0x802000 + 16 * id, which is 8396800 for id 0.
; RUN: cases %s --audit | filecheck %s

target triple = "amdgcn-amd-amdhsa"

;--- second-id
; CHECK-LABEL: --- second-id:
; CHECK-NEXT: sound
@p = internal addrspace(3) global target("amdgcn.named.barrier", 0) poison, align 4, !absolute_symbol !{i32 8396816, i32 8396817}
@q = internal addrspace(3) global target("amdgcn.named.barrier", 0) poison, align 4, !absolute_symbol !{i32 8396832, i32 8396833}

define amdgpu_kernel void @k() "amdgpu-lds-size"="0" {
  store volatile i32 1, ptr addrspace(3) @p
  store volatile i32 1, ptr addrspace(3) @q
  ret void
}

;--- last-id
; CHECK-LABEL: --- last-id:
; CHECK-NEXT: sound
@p = internal addrspace(3) global target("amdgcn.named.barrier", 0) poison, align 4, !absolute_symbol !{i32 8396816, i32 8396817}
@q = internal addrspace(3) global target("amdgcn.named.barrier", 0) poison, align 4, !absolute_symbol !{i32 8397056, i32 8397057}

define amdgpu_kernel void @k() "amdgpu-lds-size"="0" {
  store volatile i32 1, ptr addrspace(3) @p
  store volatile i32 1, ptr addrspace(3) @q
  ret void
}

;--- same-id
; CHECK-LABEL: --- same-id:
; CHECK-NEXT: @p (via @k) and @q (via @k) both have id 1
; CHECK-NOT: kernel @
@p = internal addrspace(3) global target("amdgcn.named.barrier", 0) poison, align 4, !absolute_symbol !{i32 8396816, i32 8396817}
@q = internal addrspace(3) global target("amdgcn.named.barrier", 0) poison, align 4, !absolute_symbol !{i32 8396816, i32 8396817}

define amdgpu_kernel void @k() "amdgpu-lds-size"="0" {
  store volatile i32 1, ptr addrspace(3) @p
  store volatile i32 1, ptr addrspace(3) @q
  ret void
}

;--- inside-an-array
; CHECK-LABEL: --- inside-an-array:
; CHECK-NEXT: both have id 2
; CHECK-NOT: kernel @
@p = internal addrspace(3) global [2 x target("amdgcn.named.barrier", 0)] poison, align 4, !absolute_symbol !{i32 8396816, i32 8396817}
@q = internal addrspace(3) global target("amdgcn.named.barrier", 0) poison, align 4, !absolute_symbol !{i32 8396832, i32 8396833}

define amdgpu_kernel void @k() "amdgpu-lds-size"="0" {
  store volatile i32 1, ptr addrspace(3) @p
  store volatile i32 1, ptr addrspace(3) @q
  ret void
}

;--- past-the-last
; CHECK-LABEL: --- past-the-last:
; CHECK-NEXT: 1 to 16
; CHECK-NOT: kernel @
@p = internal addrspace(3) global target("amdgcn.named.barrier", 0) poison, align 4, !absolute_symbol !{i32 8396816, i32 8396817}
@q = internal addrspace(3) global target("amdgcn.named.barrier", 0) poison, align 4, !absolute_symbol !{i32 8397072, i32 8397073}

define amdgpu_kernel void @k() "amdgpu-lds-size"="0" {
  store volatile i32 1, ptr addrspace(3) @p
  store volatile i32 1, ptr addrspace(3) @q
  ret void
}

;--- before-the-first
; CHECK-LABEL: --- before-the-first:
; CHECK-NEXT: 1 to 16
; CHECK-NOT: kernel @
@p = internal addrspace(3) global target("amdgcn.named.barrier", 0) poison, align 4, !absolute_symbol !{i32 8396816, i32 8396817}
@q = internal addrspace(3) global target("amdgcn.named.barrier", 0) poison, align 4, !absolute_symbol !{i32 8396800, i32 8396801}

define amdgpu_kernel void @k() "amdgpu-lds-size"="0" {
  store volatile i32 1, ptr addrspace(3) @p
  store volatile i32 1, ptr addrspace(3) @q
  ret void
}

;--- between-two
; CHECK-LABEL: --- between-two:
; CHECK-NEXT: 1 to 16
; CHECK-NOT: kernel @
@p = internal addrspace(3) global target("amdgcn.named.barrier", 0) poison, align 4, !absolute_symbol !{i32 8396816, i32 8396817}
@q = internal addrspace(3) global target("amdgcn.named.barrier", 0) poison, align 4, !absolute_symbol !{i32 8396840, i32 8396841}

define amdgpu_kernel void @k() "amdgpu-lds-size"="0" {
  store volatile i32 1, ptr addrspace(3) @p
  store volatile i32 1, ptr addrspace(3) @q
  ret void
}

;--- no-address
; CHECK-LABEL: --- no-address:
; CHECK-NEXT: has no address
; CHECK-NOT: kernel @
@p = internal addrspace(3) global target("amdgcn.named.barrier", 0) poison, align 4, !absolute_symbol !{i32 8396816, i32 8396817}
@q = internal addrspace(3) global target("amdgcn.named.barrier", 0) poison, align 4

define amdgpu_kernel void @k() "amdgpu-lds-size"="0" {
  store volatile i32 1, ptr addrspace(3) @p
  store volatile i32 1, ptr addrspace(3) @q
  ret void
}
