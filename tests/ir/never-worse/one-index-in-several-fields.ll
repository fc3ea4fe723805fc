; Several arrays with the same two indices. llc's strength reduction relates their addresses in one way if its own pass
; made the struct, and in another if it found the struct in its input.
; Right: the same machine code as of the input, which is lost once the selects are folded away.
; RUN: ldslower %s --mcpu gfx942 --verify none -o %t.ll && same_code %s %t.ll && ldslower check %t.ll
; RUN: opt-22 -S -passes=instsimplify %t.ll -o %t.folded.ll && not same_code %s %t.folded.ll
; RUN: ldslower %t.ll --mcpu gfx942 --verify none -o - | cmp - %t.ll

target triple = "amdgcn-amd-amdhsa"
@totals = internal addrspace(3) global [256 x double] poison, align 16
@sums = internal addrspace(3) global [128 x i32] poison, align 16
@counts = internal addrspace(3) global [128 x i32] poison, align 16
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 noundef %j) {
  %item = call noundef i32 @llvm.amdgcn.workitem.id.x()
  %count = getelementptr inbounds nuw i32, ptr addrspace(3) @counts, i32 %item
  %total = getelementptr inbounds nuw double, ptr addrspace(3) @totals, i32 %item
  %sum = getelementptr inbounds nuw i32, ptr addrspace(3) @sums, i32 %item
  store volatile i32 1, ptr addrspace(3) %sum
  store volatile double 2.0, ptr addrspace(3) %total
  store volatile i32 3, ptr addrspace(3) %count
  %is.inside = icmp ult i32 %item, %j
  br i1 %is.inside, label %read, label %done
read:
  %other = add nuw nsw i32 %item, 64
  %other.sum = getelementptr inbounds nuw i32, ptr addrspace(3) @sums, i32 %other
  %other.count = getelementptr inbounds nuw i32, ptr addrspace(3) @counts, i32 %other
  %a = load volatile i32, ptr addrspace(3) %other.sum
  %b = load volatile i32, ptr addrspace(3) %other.count
  %value = add i32 %a, %b
  store i32 %value, ptr addrspace(1) %out
  br label %done
done:
  ret void
}
