; LLVM 19 allows no gaps among numbered values. The allocas of @k must stay in its entry block when a copy splits that,
; and its phi must name the new blocks. In @described, the vectors go, and the new code takes the scatter's line.
; RUN: needs llc-19 && ldslower %s --distribute --no-promote --mcpu gfx942 --verify none -o %t.ll
; RUN: filecheck %s < %t.ll
; RUN: execute %t.ll --group 5 --count 256 --expect t
; RUN: llc-19 -mcpu=gfx942 %t.ll -o - | filecheck %s --check-prefix CODE

target datalayout = "p3:32:32-p5:32:32-A5"
target triple = "amdgcn-amd-amdhsa"
@tile = internal addrspace(3) global [1024 x i8] poison

; CHECK-LABEL: define {{.*}} @k(
; CHECK-NOT: br label
; CHECK: = alloca i32
; CHECK-NEXT: %named = alloca i32
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  call void @llvm.memcpy.p3.p1.i64(ptr addrspace(3) @tile, ptr addrspace(1) %in, i64 1024, i1 false)
  %1 = alloca i32, addrspace(5)
  %named = alloca i32, addrspace(5)
  call void @llvm.lifetime.start.p5(i64 4, ptr addrspace(5) %1)
  store i32 3, ptr addrspace(5) %1
  br label %2
2:
  %3 = phi i32 [ 0, %0 ], [ %4, %2 ]
  call void @llvm.memcpy.p1.p3.i64(ptr addrspace(1) %out, ptr addrspace(3) @tile, i64 1024, i1 false)
  %4 = add i32 %3, 1
  %5 = load i32, ptr addrspace(5) %1
  %6 = icmp ult i32 %4, %5
  br i1 %6, label %2, label %7
7:
  ret void
}

; CHECK-LABEL: define {{.*}} @described(
; CHECK: %1 =
; CHECK: #dbg_value(<4 x i32> poison
; CHECK: %2 =
; CHECK: store i32 {{.*}}, !dbg !6
; CHECK: %3 =
; CODE: .loc {{[0-9]}} 7
define amdgpu_kernel void @described(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n) #0 !dbg !3 {
  %1 = load <4 x i32>, ptr addrspace(1) %in, align 4
    #dbg_value(<4 x i32> %1, !5, !DIExpression(), !6)
  %2 = getelementptr i32, ptr addrspace(1) %out, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  call void @llvm.masked.scatter.v4i32.v4p1(<4 x i32> %1, <4 x ptr addrspace(1)> %2, i32 4, <4 x i1> splat (i1 true)), !dbg !6
  %3 = add i32 %n, 1
  ret void
}

declare void @llvm.memcpy.p3.p1.i64(ptr addrspace(3), ptr addrspace(1), i64, i1)
declare void @llvm.memcpy.p1.p3.i64(ptr addrspace(1), ptr addrspace(3), i64, i1)
declare void @llvm.lifetime.start.p5(i64, ptr addrspace(5))
declare void @llvm.masked.scatter.v4i32.v4p1(<4 x i32>, <4 x ptr addrspace(1)>, i32, <4 x i1>)

attributes #0 = { "amdgpu-flat-work-group-size"="64,64" "uniform-work-group-size"="true" }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "k.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "described", file: !1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !{})
!5 = !DILocalVariable(name: "v", scope: !3)
!6 = !DILocation(line: 7, scope: !3)
