; The table is filled once with conflicts, and then looked up by data in a loop of a million trips. The simulator cuts
; that loop short, but a remap would add instructions to every trip. Right: the table stays as it is.
; RUN: ldslower %s -o %t.ll && ldslower %s --relayout -o - | cmp - %t.ll
; RUN: ldslower report %s --relayout --format json | grep 'cost more'

target triple = "amdgcn-amd-amdhsa"
@table = internal addrspace(3) global [8192 x i32] poison, align 16

define amdgpu_kernel void @k(ptr addrspace(1) %io) #0 {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr inbounds i32, ptr addrspace(1) %io, i32 %t
  %seed = load i32, ptr addrspace(1) %mine
  %row = shl i32 %t, 7
  br label %fill
fill:
  %column = phi i32 [ 0, %entry ], [ %following, %fill ]
  %index = or disjoint i32 %row, %column
  %cell = getelementptr inbounds i32, ptr addrspace(3) @table, i32 %index
  %value = mul i32 %seed, %column
  store i32 %value, ptr addrspace(3) %cell
  %following = add i32 %column, 1
  %is.full = icmp eq i32 %following, 128
  br i1 %is.full, label %mix, label %fill
mix:
  %trip = phi i32 [ 0, %fill ], [ %next, %mix ]
  %state = phi i32 [ %seed, %fill ], [ %mixed, %mix ]
  %key = and i32 %state, 8191
  %entry.at = getelementptr inbounds i32, ptr addrspace(3) @table, i32 %key
  %found = load i32, ptr addrspace(3) %entry.at
  %mixed = xor i32 %found, %trip
  %next = add i32 %trip, 1
  %is.done = icmp eq i32 %next, 1000000
  br i1 %is.done, label %done, label %mix
done:
  store i32 %mixed, ptr addrspace(1) %mine
  ret void
}

attributes #0 = { "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="64,64" }
