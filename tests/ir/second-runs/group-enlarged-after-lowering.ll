; The slices were laid out for 64 work-items, and indexed for one shape.
; Right: a second run refuses a larger group, and another shape of the same size.
; RUN: ldslower %s --always-lower -o - | sed 's/"1,64"/"1,128"/' | not ldslower - -o %t.ll 2> %t.txt && filecheck %s < %t.txt
; RUN: sed 's/) #0 {/) #0 !reqd_work_group_size !{i32 8, i32 8, i32 1} {/' %s | ldslower - --always-lower -o - | sed 's/i32 8, i32 8/i32 4, i32 16/' | not ldslower - -o %t.ll 2> %t.txt && filecheck %s < %t.txt

; CHECK: error: {{.*}}kernel @k {{.*}}original modules

target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n) #0 {
  %a = alloca { i32, [3 x i32] }, align 4, addrspace(5)
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %i = and i32 %n, 3
  %p = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %t, ptr addrspace(5) %p, align 4
  %j = urem i32 %n, 5
  %q = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %j
  %x = load i32, ptr addrspace(5) %q, align 4
  %o = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %t
  store i32 %x, ptr addrspace(1) %o, align 4
  ret void
}
attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="1,64" }
