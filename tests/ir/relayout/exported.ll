; Another module may name @tile. It moves only in a whole program, and only if no other module of that has it.
; RUN: ldslower %s --relayout --verify none -v -o %t.ll 2>&1 | filecheck %s --check-prefix SHARED
; RUN: mkdir %t && sed 's/@k(/@second(/; s/^@tile = \(.*\) poison/@tile = external \1/' %s > %t/user.ll
; RUN: ldslower %s %t/user.ll --relayout --whole-program --verify none -v --out-dir %t/out 2>&1 | filecheck %s --check-prefix SHARED
; RUN: sed 's/@k(/@second(/; s/@tile/@own/' %s > %t/stranger.ll
; RUN: ldslower %s %t/stranger.ll --relayout --whole-program --out-dir %t/out
; RUN: emulate %t/out/*d.ll %t/out/stranger.ll --before %s %t/stranger.ll --kernel k second --expect 't ^ 1' --cycles 0.1
; SHARED: @tile stays ({{.*}}not internal

target triple = "amdgcn-amd-amdhsa"
@tile = addrspace(3) global [64 x [32 x i32]] poison, align 16

define amdgpu_kernel void @k(ptr addrspace(1) %out) "amdgpu-flat-work-group-size"="64,64" {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr inbounds [32 x i32], ptr addrspace(3) @tile, i32 %t
  store i32 %t, ptr addrspace(3) %own
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %partner = xor i32 %t, 1
  %other = getelementptr inbounds [32 x i32], ptr addrspace(3) @tile, i32 %partner
  %value = load i32, ptr addrspace(3) %other
  %result = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %value, ptr addrspace(1) %result
  ret void
}
