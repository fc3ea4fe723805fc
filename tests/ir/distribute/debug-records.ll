; Debug records stand wherever an instruction would change a decision. Right: the decisions are the same with
; #dbg_value, with calls of llvm.dbg.value, and without either.
; RUN: ldslower %s --verify none -v -o %t.ll 2>&1 | filecheck %s --check-prefix REUSE
; RUN: ldslower %s --verify none --distribute --no-overlay -o - | filecheck %s --check-prefix COPY
; RUN: sed -E 's/#dbg_value\((.*), (![0-9]+), !DIExpression\(\), (![0-9]+)\)/call void @llvm.dbg.value(metadata \1, metadata \2, metadata !DIExpression()), !dbg \3/' %s > %t.in.ll
; RUN: ldslower %t.in.ll --verify ir -v -o %t.ll 2>&1 | filecheck %s --check-prefix REUSE
; RUN: ldslower %t.in.ll --verify ir --distribute --no-overlay -o - | filecheck %s --check-prefix COPY
; RUN: grep -v '^ *#dbg_value' %s > %t.in.ll
; RUN: ldslower %t.in.ll --verify ir -v -o %t.ll 2>&1 | filecheck %s --check-prefix REUSE
; RUN: ldslower %t.in.ll --verify ir --distribute --no-overlay -o - | filecheck %s --check-prefix COPY

target triple = "amdgcn-amd-amdhsa"
@a = internal addrspace(3) global [8192 x i32] poison, align 16
@b = internal addrspace(3) global [8192 x i32] poison, align 16

; An address in a record does not escape.
; REUSE: @address_of_variable: 32768 bytes
; COPY-LABEL: define {{.*}} @address_of_variable(
; COPY-NOT: call void @llvm.memcpy
; COPY: s.barrier
define amdgpu_kernel void @address_of_variable(ptr addrspace(1) %io) !dbg !10 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  #dbg_value(ptr addrspace(3) @a, !11, !DIExpression(), !12)
  %own = getelementptr i32, ptr addrspace(3) @b, i32 %t
  #dbg_value(ptr addrspace(3) %own, !11, !DIExpression(), !12)
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  call void @read(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; A result that only a record names is not used, so the atomic is no wait.
; REUSE: @result_of_atomic: 32768 bytes
; COPY-LABEL: define {{.*}} @result_of_atomic(
; COPY-NOT: call void @llvm.memcpy
; COPY: s.barrier
define amdgpu_kernel void @result_of_atomic(ptr addrspace(1) %io, ptr addrspace(1) %flag) !dbg !13 {
  %old = atomicrmw add ptr addrspace(1) %flag, i32 1 monotonic
  #dbg_value(i32 %old, !14, !DIExpression(), !15)
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  call void @read(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; The block still does nothing but end the launch.
; REUSE: @before_trap: 32768 bytes
; COPY-LABEL: define {{.*}} @before_trap(
; COPY-NOT: call void @llvm.memcpy
; COPY: s.barrier
define amdgpu_kernel void @before_trap(ptr addrspace(1) %io, i32 %n) !dbg !16 {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %low = icmp ugt i32 %t, %n
  br i1 %low, label %fail, label %stay
fail:
  #dbg_value(i32 %t, !17, !DIExpression(), !18)
  call void @llvm.trap()
  unreachable
stay:
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  call void @read(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; The barrier still serves the copy, and has its fences.
; REUSE: @beside_barrier: 32768 bytes
; COPY-LABEL: define {{.*}} @beside_barrier(
; COPY: release
; COPY-NOT: release
; COPY: s.barrier
; COPY: acquire
; COPY-NOT: fence
; COPY: load <
define amdgpu_kernel void @beside_barrier(ptr addrspace(1) %io, i32 %n) !dbg !19 {
  fence syncscope("workgroup") release
  #dbg_value(i32 %n, !20, !DIExpression(), !21)
  call void @llvm.amdgcn.s.barrier()
  #dbg_value(i32 %n, !20, !DIExpression(), !21)
  fence syncscope("workgroup") acquire
  #dbg_value(i32 %n, !20, !DIExpression(), !21)
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  call void @read(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; A function that a record names has no more callers for that.
; REUSE: @address_of_function: 32768 bytes
; COPY-LABEL: define {{.*}} @fill(
; COPY-NOT: call void @llvm.memcpy
; COPY: s.barrier
define internal void @fill(ptr addrspace(3) %tile, ptr addrspace(1) %io) {
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) %tile, ptr addrspace(1) %io, i32 4096, i1 false)
  ret void
}
define amdgpu_kernel void @address_of_function(ptr addrspace(1) %io) !dbg !22 {
  #dbg_value(ptr @fill, !23, !DIExpression(), !24)
  call void @fill(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @read(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  ret void
}

; A record hides no wait.
; REUSE: @spin: 65536 bytes
; COPY-LABEL: define {{.*}} @spin(
; COPY: call void @llvm.memcpy.p3.p1.i32(
; COPY-NOT: s.barrier
; COPY: ret void
define amdgpu_kernel void @spin(ptr addrspace(1) %io, ptr addrspace(1) %flag) !dbg !25 {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %is_late = icmp uge i32 %t, 64
  br i1 %is_late, label %loop, label %work
loop:
  %x = load atomic i32, ptr addrspace(1) %flag acquire, align 4
  #dbg_value(i32 %x, !26, !DIExpression(), !27)
  %again = icmp eq i32 %x, 0
  br i1 %again, label %loop, label %work
work:
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a, ptr addrspace(1) %io, i32 4096, i1 false)
  call void @read(ptr addrspace(3) @a, ptr addrspace(1) %io)
  call void @use(ptr addrspace(3) @b, ptr addrspace(1) %io)
  call void @signal(ptr addrspace(1) %flag)
  ret void
}

define internal void @use(ptr addrspace(3) %tile, ptr addrspace(1) %io) {
  call void @write(ptr addrspace(3) %tile)
  call void @read(ptr addrspace(3) %tile, ptr addrspace(1) %io)
  ret void
}

define internal void @write(ptr addrspace(3) %tile) {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(3) %tile, i32 %t
  store i32 %t, ptr addrspace(3) %own
  ret void
}

define internal void @read(ptr addrspace(3) %tile, ptr addrspace(1) %io) {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(3) %tile, i32 %t
  %value = load i32, ptr addrspace(3) %own
  %result = getelementptr i32, ptr addrspace(1) %io, i32 %t
  store i32 %value, ptr addrspace(1) %result
  ret void
}

define internal void @signal(ptr addrspace(1) %flag) {
  store atomic i32 1, ptr addrspace(1) %flag syncscope("workgroup") release, align 4
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "k.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!10 = distinct !DISubprogram(name: "f10", unit: !0, spFlags: DISPFlagDefinition)
!11 = !DILocalVariable(name: "x", scope: !10)
!12 = !DILocation(line: 1, scope: !10)
!13 = distinct !DISubprogram(name: "f13", unit: !0, spFlags: DISPFlagDefinition)
!14 = !DILocalVariable(name: "x", scope: !13)
!15 = !DILocation(line: 1, scope: !13)
!16 = distinct !DISubprogram(name: "f16", unit: !0, spFlags: DISPFlagDefinition)
!17 = !DILocalVariable(name: "x", scope: !16)
!18 = !DILocation(line: 1, scope: !16)
!19 = distinct !DISubprogram(name: "f19", unit: !0, spFlags: DISPFlagDefinition)
!20 = !DILocalVariable(name: "x", scope: !19)
!21 = !DILocation(line: 1, scope: !19)
!22 = distinct !DISubprogram(name: "f22", unit: !0, spFlags: DISPFlagDefinition)
!23 = !DILocalVariable(name: "x", scope: !22)
!24 = !DILocation(line: 1, scope: !22)
!25 = distinct !DISubprogram(name: "f25", unit: !0, spFlags: DISPFlagDefinition)
!26 = !DILocalVariable(name: "x", scope: !25)
!27 = !DILocation(line: 1, scope: !25)
