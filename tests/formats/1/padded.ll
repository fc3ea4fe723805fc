; LLVM's struct of these variables ends in four bytes of padding, which their sizes and alignments do not tell.
target triple = "amdgcn-amd-amdhsa"

@wide = internal addrspace(3) global i64 poison, align 8
@narrow = internal addrspace(3) global i32 poison, align 4

define amdgpu_kernel void @k() "target-cpu"="gfx90a" {
  store volatile i64 1, ptr addrspace(3) @wide
  store volatile i32 2, ptr addrspace(3) @narrow
  ret void
}
