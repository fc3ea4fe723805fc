; What the launch adds starts at the frame's end, and states no alignment. Packed tightly, the frame has 5 bytes.
; Right: its end is as aligned as with llc alone.
; RUN: cases %s --strategy table | filecheck %s

target triple = "amdgcn-amd-amdhsa"
@count = internal addrspace(3) global i32 poison, align 4
@found = internal addrspace(3) global i8 poison, align 1
attributes #0 = { "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="64,64" }

;--- argument
; CHECK-LABEL: --- argument:
; CHECK: llc: 8 bytes
define amdgpu_kernel void @k(ptr addrspace(3) align 1 %scratch) #0 {
  store volatile i32 1, ptr addrspace(3) @count
  store volatile i8 1, ptr addrspace(3) @found
  store i32 0, ptr addrspace(3) %scratch, align 4
  ret void
}

;--- rounded-up-by-llvm
; LLVM's struct has 7 bytes, and the stated alignment of 2 takes its end to a multiple of 8.
; CHECK-LABEL: --- rounded-up-by-llvm:
; CHECK: @k: 8 bytes
@first = internal addrspace(3) global [3 x i8] poison, align 1
@second = internal addrspace(3) global [3 x i8] poison, align 1
@dynamic = external addrspace(3) global [0 x i8], align 2
define amdgpu_kernel void @k() #0 {
  store volatile i8 1, ptr addrspace(3) @first
  store volatile i8 1, ptr addrspace(3) @second
  store i64 0, ptr addrspace(3) @dynamic, align 8
  ret void
}

;--- behind-the-struct-that-kernels-share
; What LLVM puts into that struct depends on the other kernels, so the end gets the widest alignment.
; CHECK-LABEL: --- behind-the-struct-that-kernels-share:
; CHECK: @k: 16 bytes
define internal void @mark() #0 {
  store volatile i8 1, ptr addrspace(3) @found
  ret void
}
define amdgpu_kernel void @k(ptr addrspace(3) align 1 %scratch) #0 {
  call void @mark()
  store i32 0, ptr addrspace(3) %scratch, align 4
  ret void
}
define amdgpu_kernel void @other() #0 {
  call void @mark()
  ret void
}
