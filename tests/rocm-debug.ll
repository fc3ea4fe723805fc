; Debug information as ROCm's clang writes it under -g. Only AMD's LLVM reads these DIOp operations.
; @rows and @sums become members of a struct, @count gets a fixed address, and %own is promoted.
target triple = "amdgcn-amd-amdhsa"

%"struct.Sums<int, (4)>" = type { [64 x i32] }

@rows = internal addrspace(3) global [64 x i32] undef, align 16, !dbg !0
@sums = internal addrspace(3) global %"struct.Sums<int, (4)>" undef, align 16, !dbg !8
@count = internal addrspace(3) global i32 undef, align 4, !dbg !12

define internal void @clear() noinline #0 {
  store volatile i32 0, ptr addrspace(3) @count
  ret void
}

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %i) #0 !dbg !20 {
  %own = alloca [64 x i32], addrspace(5)
    #dbg_declare(ptr addrspace(5) %own, !23, !DIExpression(DIOpArg(0, ptr addrspace(5)), DIOpDeref([64 x i32])), !22)
    #dbg_value(ptr addrspace(3) @sums, !24, !DIExpression(DIOpArg(0, ptr addrspace(3))), !22)
  %cell = getelementptr inbounds i32, ptr addrspace(5) %own, i32 %i
  store i32 %i, ptr addrspace(5) %cell
  %first = load i32, ptr addrspace(5) %own
  %row = getelementptr i32, ptr addrspace(3) @rows, i32 %i
  %sum = getelementptr i32, ptr addrspace(3) @sums, i32 %i
  store volatile i32 %first, ptr addrspace(3) %row
  store volatile i32 2, ptr addrspace(3) %sum
  call void @clear(), !dbg !22
  ret void, !dbg !22
}

attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="64,64" }

!llvm.dbg.cu = !{!2}
!llvm.module.flags = !{!11}

!0 = !DIGlobalVariableExpression(var: !1, expr: !DIExpression(DIOpArg(0, ptr addrspace(3)), DIOpDeref([64 x i32])))
!1 = distinct !DIGlobalVariable(name: "rows", scope: !2, file: !3, line: 1, type: !4, isLocal: true, isDefinition: true, memorySpace: DW_MSPACE_LLVM_group)
!2 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus_14, file: !3, emissionKind: FullDebug, globals: !10)
!3 = !DIFile(filename: "k.hip", directory: "")
!4 = !DICompositeType(tag: DW_TAG_array_type, baseType: !5, size: 2048, elements: !6)
!5 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!6 = !{!7}
!7 = !DISubrange(count: 64)
!8 = !DIGlobalVariableExpression(var: !9, expr: !DIExpression(DIOpArg(0, ptr addrspace(3)), DIOpDeref(%"struct.Sums<int, (4)>")))
!9 = distinct !DIGlobalVariable(name: "sums", scope: !2, file: !3, line: 2, type: !4, isLocal: true, isDefinition: true, memorySpace: DW_MSPACE_LLVM_group)
!10 = !{!0, !8, !12}
!11 = !{i32 2, !"Debug Info Version", i32 3}
!12 = !DIGlobalVariableExpression(var: !13, expr: !DIExpression(DIOpArg(0, ptr addrspace(3)), DIOpDeref(i32)))
!13 = distinct !DIGlobalVariable(name: "count", scope: !2, file: !3, line: 3, type: !5, isLocal: true, isDefinition: true, memorySpace: DW_MSPACE_LLVM_group)
!20 = distinct !DISubprogram(name: "k", scope: !3, file: !3, line: 4, type: !21, spFlags: DISPFlagDefinition, unit: !2)
!21 = !DISubroutineType(types: !{})
!22 = !DILocation(line: 5, scope: !20)
!23 = !DILocalVariable(name: "own", scope: !20, file: !3, line: 5, type: !4)
!24 = !DILocalVariable(name: "pointer", scope: !20, file: !3, line: 6, type: !5)
