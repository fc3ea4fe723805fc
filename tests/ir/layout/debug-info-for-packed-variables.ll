; Two LDS variables have debug descriptions and are packed into one kernel's frame.
; Right: k needs 80 bytes, and the DWARF for tile and total each has a location giving its own LDS address.
; RUN: ldslower %s --strategy table -o - | llc-22 2>&1 | filecheck %s --check-prefix=ASM
; RUN: ldslower %s -o - | llc-22 -filetype=obj -o %t.o && ld.lld-22 -shared --no-undefined %t.o -o %t.so
; RUN: llvm-dwarfdump-22 --debug-info --debug-addr %t.so | filecheck %s

; ASM-NOT: warning
; ASM-LABEL: .amdhsa_kernel k
; ASM: .amdhsa_group_segment_fixed_size 80{{$}}
; CHECK: DW_AT_name ("tile")
; CHECK: DW_AT_location (DW_OP_addrx 0x0, DW_OP_lit2, DW_OP_swap, DW_OP_xderef)
; CHECK: DW_AT_name ("total")
; CHECK: DW_AT_location (DW_OP_addrx 0x0, DW_OP_plus_uconst 0x40, DW_OP_lit2, DW_OP_swap, DW_OP_xderef)
; CHECK: Addrs: [
; CHECK-NEXT: 0x0000000000000000

target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

@tile = internal addrspace(3) global [16 x i32] poison, align 16, !dbg !5
@total = internal addrspace(3) global [4 x i32] poison, align 16, !dbg !7

define amdgpu_kernel void @k() #0 !dbg !14 {
  store volatile i32 1, ptr addrspace(3) @tile, align 4, !dbg !17
  store volatile i32 2, ptr addrspace(3) @total, align 4, !dbg !17
  ret void, !dbg !17
}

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
!8 = distinct !DIGlobalVariable(name: "total", scope: !0, file: !1, line: 2, type: !12, isLocal: true, isDefinition: true)
!9 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!10 = !DICompositeType(tag: DW_TAG_array_type, baseType: !9, size: 512, elements: !{!11})
!11 = !DISubrange(count: 16)
!12 = !DICompositeType(tag: DW_TAG_array_type, baseType: !9, size: 128, elements: !{!13})
!13 = !DISubrange(count: 4)
!14 = distinct !DISubprogram(name: "k", scope: !1, file: !1, line: 3, type: !15, spFlags: DISPFlagDefinition, unit: !0)
!15 = !DISubroutineType(types: !16)
!16 = !{null}
!17 = !DILocation(line: 4, scope: !14)

attributes #0 = { "target-cpu"="gfx90a" }
