; With HIP's flags, ThinLTO lets a module go on calling its own weak body although another module's replaces it.
; Right: the call reaches the strong body, and nothing becomes a trap.
; RUN: split-file-22 %s %t && ldslower %t/weak.ll %t/strong.ll --out-dir %t/out && ldslower check %t/out/*.ll
; RUN: not holds llvm.trap %t/out/weak.ll
; RUN: for name in weak strong; do opt-22 --thinlto-bc %t/out/$name.ll -o %t/$name.o || exit; done
; RUN: ld.lld-22 -shared --plugin-opt=mcpu=gfx942 --plugin-opt=-force-import-all --plugin-opt=-avail-extern-to-local \
; RUN:   --plugin-opt=-avail-extern-gv-in-addrspace-to-local=3 --plugin-opt=-amdgpu-internalize-symbols \
; RUN:   %t/weak.o %t/strong.o -o %t/linked.hsaco
; RUN: emulate %t/linked.hsaco --expect 't + 2'

;--- weak.ll
source_filename = "weak"
target triple = "amdgcn-amd-amdhsa"
@own = internal addrspace(3) global [64 x i32] poison, align 4
define weak hidden i32 @hook(i32 %t) noinline #0 {
  %at = getelementptr inbounds i32, ptr addrspace(3) @own, i32 %t
  store volatile i32 1, ptr addrspace(3) %at, align 4
  %x = load volatile i32, ptr addrspace(3) %at, align 4
  ret i32 %x
}
define protected amdgpu_kernel void @k(ptr addrspace(1) %out) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %x = call i32 @hook(i32 %t)
  %sum = add i32 %x, %t
  %to = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %t
  store i32 %sum, ptr addrspace(1) %to, align 4
  ret void
}
attributes #0 = { "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="64,64" }
;--- strong.ll
source_filename = "strong"
target triple = "amdgcn-amd-amdhsa"
@other = internal addrspace(3) global [64 x i32] poison, align 4
define hidden i32 @hook(i32 %t) noinline "target-cpu"="gfx942" {
  %at = getelementptr inbounds i32, ptr addrspace(3) @other, i32 %t
  store volatile i32 2, ptr addrspace(3) %at, align 4
  %x = load volatile i32, ptr addrspace(3) %at, align 4
  ret i32 %x
}
