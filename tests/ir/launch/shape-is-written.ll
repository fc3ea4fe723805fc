; A launch is matched by the demangled name, sets the budget, and goes into the kernel's attributes.
; Right: a slice for 4 work-items, whichever step is told, and a second run that changes nothing.
; RUN: ldslower %s --launch 'sort<4>*=2x2' -o %t.ll && filecheck %s < %t.ll
; RUN: ldslower %t.ll --launch '_Z4sort*=2x2' --verify none -o - | cmp - %t.ll
; RUN: ldslower summarize %s --launch 'sort*=2x2' -o %t.early.json && ldslower plan %t.early.json --out-dir %t.early
; RUN: ldslower apply %s --plan %t.early --verify none -o - | filecheck %s
; RUN: ldslower summarize %s -o %t.late.json && ldslower plan %t.late.json --launch 'sort*=2x2' --out-dir %t.late
; RUN: ldslower apply %s --plan %t.late --verify none -o - | filecheck %s

; CHECK: define amdgpu_kernel void @_Z4sortILi4EEvPi({{.*}} !reqd_work_group_size
; CHECK-NOT: alloca
; CHECK-DAG: "amdgpu-flat-work-group-size"="4,4"
; CHECK-DAG: "amdgpu-lds-size"="112"
; CHECK-DAG: !{i32 2, i32 2, i32 1}

target triple = "amdgcn-amd-amdhsa"
@tile = internal addrspace(3) global [8 x i32] poison, align 4
define amdgpu_kernel void @_Z4sortILi4EEvPi(ptr addrspace(1) %out) #0 {
  %own = alloca { i32, [4 x i32] }, align 4, addrspace(5)
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %index = and i32 %item, 3
  %flat = addrspacecast ptr addrspace(5) %own to ptr
  %mine = getelementptr inbounds i32, ptr %flat, i32 %index
  store i32 %item, ptr %mine
  store volatile i32 1, ptr addrspace(3) @tile
  %value = load i32, ptr %mine
  store i32 %value, ptr addrspace(1) %out
  ret void
}
define amdgpu_kernel void @fixed() #0 !reqd_work_group_size !{i32 8, i32 8, i32 1} {
  ret void
}
attributes #0 = { "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="1,1024" }
