; Three arrays with one index. llc's strength reduction relates their addresses in one way if its own pass made the struct,
; and in another if it found the struct in its input.
; Right: the same machine code as of the input.
; RUN: ldslower %s --verify none -o %t.ll && same_code %s %t.ll && ldslower check %t.ll
; RUN: ldslower %t.ll --verify none -o - | cmp - %t.ll

target triple = "amdgcn-amd-amdhsa"
@sums = internal addrspace(3) global [128 x i32] poison, align 16
@squares = internal addrspace(3) global [256 x i32] poison, align 16
@counts = internal addrspace(3) global [128 x i32] poison, align 16
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 noundef %j) "target-cpu"="gfx942" {
  %item = call noundef i32 @llvm.amdgcn.workitem.id.x()
  %row = shl nuw nsw i32 %j, 4
  %index = add nuw nsw i32 %row, %item
  %count = getelementptr inbounds nuw i32, ptr addrspace(3) @counts, i32 %index
  %sum = getelementptr inbounds nuw i32, ptr addrspace(3) @sums, i32 %index
  %square = getelementptr inbounds nuw i32, ptr addrspace(3) @squares, i32 %index
  %is.inside = icmp ult i32 %item, %j
  br i1 %is.inside, label %fill, label %read
fill:
  store volatile i32 1, ptr addrspace(3) %sum
  store volatile i32 2, ptr addrspace(3) %square
  store volatile i32 3, ptr addrspace(3) %count
  br label %read
read:
  %later = getelementptr inbounds i32, ptr addrspace(3) getelementptr inbounds (i8, ptr addrspace(3) @sums, i32 8), i32 %j
  %value = load volatile i32, ptr addrspace(3) %later
  store i32 %value, ptr addrspace(1) %out
  ret void
}
