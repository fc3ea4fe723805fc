; llc appends -mattr to a function's target-features, so this kernel has waves of 64 and only half of each may store.
; RUN: ldslower %s --mattr=+wavefrontsize64 --verify ir -o %t.wide.ll
; RUN: sed 's/"+cumode"/"+cumode,+wavefrontsize64"/' %s > %t.ll && ldslower %t.ll --verify ir -o %t.stated.ll
; RUN: diff <(grep '^  ' %t.wide.ll) <(grep '^  ' %t.stated.ll)
; RUN: ldslower %s --verify ir -o %t.narrow.ll && not cmp -s %t.wide.ll %t.narrow.ll
; RUN: ldslower %t.ll --mattr=-wavefrontsize64 --verify ir -o - | grep '^  ' | diff - <(grep '^  ' %t.narrow.ll)

target triple = "amdgcn-amd-amdhsa"
@t = internal addrspace(3) global [32 x i32] poison, align 16
declare void @ldslower.scatter.x(<32 x i32>, ptr addrspace(1), <32 x i32>, <32 x i1>)
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n) #0 {
  %v = load <32 x i32>, ptr addrspace(1) %in, align 4
  %i = call <32 x i32> @llvm.stepvector.v32i32()
  call void @ldslower.scatter.x(<32 x i32> %v, ptr addrspace(1) %out, <32 x i32> %i, <32 x i1> splat (i1 true))
  ret void
}
attributes #0 = { "target-cpu"="gfx1100" "target-features"="+cumode" "amdgpu-flat-work-group-size"="64,64" }
