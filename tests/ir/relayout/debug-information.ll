; A debugger must not show the padded array, or a pointer into it, as if it were plain. @count keeps its location.
; RUN: ldslower %s --relayout -o %t.ll --report %t.txt && holds 'tile (.*tile.hip:1)' %t.txt
; RUN: holds 'llvm.dbg.value(metadata ptr addrspace(3) poison' %t.ll
; RUN: llc-22 -mcpu=gfx942 -filetype=obj %t.ll -o %t.o && llvm-dwarfdump-22 --debug-info %t.o | filecheck %s
; CHECK: DW_AT_name ("tile")
; CHECK-NOT: DW_AT_location
; CHECK: DW_AT_name ("count")
; CHECK: DW_AT_location

target triple = "amdgcn-amd-amdhsa"
@tile = internal addrspace(3) global [64 x [32 x i32]] poison, align 16, !dbg !5
@count = internal addrspace(3) global i32 poison, align 4, !dbg !7

define amdgpu_kernel void @k(ptr addrspace(1) %out) "amdgpu-flat-work-group-size"="64,64" !dbg !12 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr inbounds [32 x i32], ptr addrspace(3) @tile, i32 %t
  store i32 %t, ptr addrspace(3) %own
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  call void @llvm.dbg.value(metadata ptr addrspace(3) %own, metadata !14, metadata !DIExpression()), !dbg !16
  store volatile i32 0, ptr addrspace(3) @count, !dbg !16
  %partner = xor i32 %t, 1
  %other = getelementptr inbounds [32 x i32], ptr addrspace(3) @tile, i32 %partner
  %value = load i32, ptr addrspace(3) %other
  %result = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %value, ptr addrspace(1) %result
  ret void
}

declare void @llvm.dbg.value(metadata, metadata, metadata)

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3}
!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus_14, file: !1, emissionKind: FullDebug, globals: !4)
!1 = !DIFile(filename: "tile.hip", directory: "/src")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !{i32 7, !"Dwarf Version", i32 5}
!4 = !{!5, !7}
!5 = !DIGlobalVariableExpression(var: !6, expr: !DIExpression(DW_OP_constu, 2, DW_OP_swap, DW_OP_xderef))
!6 = distinct !DIGlobalVariable(name: "tile", scope: !0, file: !1, line: 1, type: !10, isLocal: true, isDefinition: true)
!7 = !DIGlobalVariableExpression(var: !8, expr: !DIExpression(DW_OP_constu, 2, DW_OP_swap, DW_OP_xderef))
!8 = distinct !DIGlobalVariable(name: "count", scope: !0, file: !1, line: 2, type: !9, isLocal: true, isDefinition: true)
!9 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!10 = !DICompositeType(tag: DW_TAG_array_type, baseType: !9, size: 65536, elements: !{!11})
!11 = !DISubrange(count: 2048)
!12 = distinct !DISubprogram(name: "k", scope: !1, file: !1, line: 3, type: !13, spFlags: DISPFlagDefinition, unit: !0)
!13 = !DISubroutineType(types: !{null})
!14 = !DILocalVariable(name: "own", scope: !12, file: !1, line: 4, type: !15)
!15 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !9, size: 32)
!16 = !DILocation(line: 4, scope: !12)
