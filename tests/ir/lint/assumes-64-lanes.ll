; The last steps of a reduction rely on lockstep among 64 lanes, which only a wave of 64 has.
; RUN: ldslower lint %s --mcpu gfx942 --format json | filecheck %s --check-prefix CLEAN
; RUN: ldslower lint %s --mcpu gfx1100 --mattr +wavefrontsize64 --format json | filecheck %s --check-prefix CLEAN
; RUN: not ldslower lint %s --mcpu gfx1100 | filecheck %s
; A processor that is not in the table is judged like the newest, and lint says so.
; RUN: not ldslower lint %s --mcpu gfx1400 2>&1 | holds 'note: .*gfx1400'
; In a larger group, waves of 64 would race too, so their size is not the cause.
; RUN: sed 's/"64,64"/"96,96"/; s/, 32$/, 64/' %s > %t.ll && not ldslower lint %t.ll --mcpu gfx1100 > %t.txt
; RUN: holds '\[race\]' < %t.txt && not holds lanes < %t.txt
; CHECK: 'sums'{{.*}}work-item 0 {{.*}}work-item 32 {{.*}}32 lanes{{.*}}[race]
target triple = "amdgcn-amd-amdhsa"
@sums = internal addrspace(3) global [128 x i32] poison, align 4
define amdgpu_kernel void @k(ptr addrspace(1) %io) "amdgpu-flat-work-group-size"="64,64" {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(3) @sums, i32 %t
  store volatile i32 %t, ptr addrspace(3) %own
  %far = getelementptr i32, ptr addrspace(3) %own, i32 32
  %x = load volatile i32, ptr addrspace(3) %far
  %low = icmp ult i32 %t, 32
  %sum = select i1 %low, i32 %x, i32 0
  store i32 %sum, ptr addrspace(1) %io
  ret void
}
; CLEAN: "findings": []
; CLEAN: "coverage": 1.0
