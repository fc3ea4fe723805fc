; Three blocks share an address, and the only block above them all ends in the instruction that gives its index.
target triple = "amdgcn-amd-amdhsa"
@tile = internal addrspace(3) global [1024 x i32] poison, align 16

define amdgpu_kernel void @k() {
  %i = callbr i32 asm "", "=v,!i,!i"() to label %first [label %second, label %third]
first:
  %a = getelementptr i32, ptr addrspace(3) @tile, i32 %i
  store i32 1, ptr addrspace(3) %a
  ret void
second:
  %b = getelementptr i32, ptr addrspace(3) @tile, i32 %i
  store i32 2, ptr addrspace(3) %b
  ret void
third:
  %c = getelementptr i32, ptr addrspace(3) @tile, i32 %i
  store i32 3, ptr addrspace(3) %c
  ret void
}
