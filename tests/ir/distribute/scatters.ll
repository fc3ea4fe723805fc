; A scatter is shared out over the lanes of a wave. Right: that is done only if all lanes would do the same, and no
; two elements can overlap, since the later one must win.
; RUN: ldslower %s --mcpu gfx942 --verify none --distribute --no-overlay -o - | filecheck %s --check-prefix COPY

target triple = "amdgcn-amd-amdhsa"
@a = internal addrspace(3) global [1024 x i32] poison, align 16

; The elements lie side by side.
; COPY-LABEL: define {{.*}} @distinct(
; COPY-NOT: call void @llvm.masked.scatter
; COPY: store i32
define amdgpu_kernel void @distinct() "uniform-work-group-size"="true" !reqd_work_group_size !0 {
  %places = getelementptr i32, ptr addrspace(3) @a, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  call void @llvm.masked.scatter.v4i32.v4p3(<4 x i32> <i32 1, i32 2, i32 3, i32 4>, <4 x ptr addrspace(3)> align 1 %places, <4 x i1> splat (i1 true))
  ret void
}

; Two elements have one address.
; COPY-LABEL: define {{.*}} @repeated(
; COPY: call void @llvm.masked.scatter
define amdgpu_kernel void @repeated() "uniform-work-group-size"="true" !reqd_work_group_size !0 {
  %places = getelementptr i32, ptr addrspace(3) @a, <4 x i32> <i32 0, i32 1, i32 2, i32 1>
  call void @llvm.masked.scatter.v4i32.v4p3(<4 x i32> <i32 1, i32 2, i32 3, i32 4>, <4 x ptr addrspace(3)> align 1 %places, <4 x i1> splat (i1 true))
  ret void
}

; The addresses differ by less than an element.
; COPY-LABEL: define {{.*}} @overlapping(
; COPY: call void @llvm.masked.scatter
define amdgpu_kernel void @overlapping() "uniform-work-group-size"="true" !reqd_work_group_size !0 {
  %places = getelementptr i16, ptr addrspace(3) @a, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  call void @llvm.masked.scatter.v4i32.v4p3(<4 x i32> <i32 1, i32 2, i32 3, i32 4>, <4 x ptr addrspace(3)> align 1 %places, <4 x i1> splat (i1 true))
  ret void
}

; A flat address into LDS keeps only 32 bits.
; COPY-LABEL: define {{.*}} @equal_in_the_low_half(
; COPY: call void @llvm.masked.scatter
define amdgpu_kernel void @equal_in_the_low_half() "uniform-work-group-size"="true" !reqd_work_group_size !0 {
  %flat = addrspacecast ptr addrspace(3) @a to ptr
  %places = getelementptr i8, ptr %flat, <4 x i64> <i64 0, i64 4, i64 8, i64 4294967296>
  call void @llvm.masked.scatter.v4i32.v4p0(<4 x i32> <i32 1, i32 2, i32 3, i32 4>, <4 x ptr> align 1 %places, <4 x i1> splat (i1 true))
  ret void
}

; This or is a sum.
; COPY-LABEL: define {{.*}} @disjoint_or(
; COPY-NOT: call void @llvm.masked.scatter
; COPY: store i32
define amdgpu_kernel void @disjoint_or(i32 %n) "uniform-work-group-size"="true" !reqd_work_group_size !0 {
  %one = insertelement <4 x i32> poison, i32 %n, i32 0
  %all = shufflevector <4 x i32> %one, <4 x i32> poison, <4 x i32> zeroinitializer
  %indices = or disjoint <4 x i32> %all, <i32 0, i32 1, i32 2, i32 3>
  %places = getelementptr i32, ptr addrspace(3) @a, <4 x i32> %indices
  call void @llvm.masked.scatter.v4i32.v4p3(<4 x i32> <i32 1, i32 2, i32 3, i32 4>, <4 x ptr addrspace(3)> align 1 %places, <4 x i1> splat (i1 true))
  ret void
}

; If %n is 3, all indices are 3.
; COPY-LABEL: define {{.*}} @plain_or(
; COPY: call void @llvm.masked.scatter
define amdgpu_kernel void @plain_or(i32 %n) "uniform-work-group-size"="true" !reqd_work_group_size !0 {
  %one = insertelement <4 x i32> poison, i32 %n, i32 0
  %all = shufflevector <4 x i32> %one, <4 x i32> poison, <4 x i32> zeroinitializer
  %indices = or <4 x i32> %all, <i32 0, i32 1, i32 2, i32 3>
  %places = getelementptr i32, ptr addrspace(3) @a, <4 x i32> %indices
  call void @llvm.masked.scatter.v4i32.v4p3(<4 x i32> <i32 1, i32 2, i32 3, i32 4>, <4 x ptr addrspace(3)> align 1 %places, <4 x i1> splat (i1 true))
  ret void
}

; If %n is 0, the indices are 0, 2, 2 and 3.
; COPY-LABEL: define {{.*}} @unequal_factors(
; COPY: call void @llvm.masked.scatter
define amdgpu_kernel void @unequal_factors(i32 %n) "uniform-work-group-size"="true" !reqd_work_group_size !0 {
  %one = insertelement <4 x i32> poison, i32 %n, i32 0
  %all = shufflevector <4 x i32> %one, <4 x i32> poison, <4 x i32> zeroinitializer
  %sums = add <4 x i32> %all, <i32 0, i32 1, i32 2, i32 3>
  %indices = mul <4 x i32> %sums, <i32 1, i32 2, i32 1, i32 1>
  %places = getelementptr i32, ptr addrspace(3) @a, <4 x i32> %indices
  call void @llvm.masked.scatter.v4i32.v4p3(<4 x i32> <i32 1, i32 2, i32 3, i32 4>, <4 x ptr addrspace(3)> align 1 %places, <4 x i1> splat (i1 true))
  ret void
}

; The indices differ only in bits that are cut off.
; COPY-LABEL: define {{.*}} @truncated(
; COPY: call void @llvm.masked.scatter
define amdgpu_kernel void @truncated(i32 %n) "uniform-work-group-size"="true" !reqd_work_group_size !0 {
  %one = insertelement <4 x i32> poison, i32 %n, i32 0
  %all = shufflevector <4 x i32> %one, <4 x i32> poison, <4 x i32> zeroinitializer
  %sums = add <4 x i32> %all, <i32 0, i32 1, i32 2, i32 256>
  %narrow = trunc <4 x i32> %sums to <4 x i8>
  %indices = zext <4 x i8> %narrow to <4 x i32>
  %places = getelementptr i32, ptr addrspace(3) @a, <4 x i32> %indices
  call void @llvm.masked.scatter.v4i32.v4p3(<4 x i32> <i32 1, i32 2, i32 3, i32 4>, <4 x ptr addrspace(3)> align 1 %places, <4 x i1> splat (i1 true))
  ret void
}

; Each lane has its own row.
; COPY-LABEL: define {{.*}} @row_of_lane(
; COPY: call void @llvm.masked.scatter
define amdgpu_kernel void @row_of_lane() "uniform-work-group-size"="true" !reqd_work_group_size !0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %x = add i32 %t, 1
  %row = getelementptr [4 x i32], ptr addrspace(3) @a, i32 %x
  %places = getelementptr i32, ptr addrspace(3) %row, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  call void @llvm.masked.scatter.v4i32.v4p3(<4 x i32> <i32 1, i32 2, i32 3, i32 4>, <4 x ptr addrspace(3)> align 1 %places, <4 x i1> splat (i1 true))
  ret void
}

; The 64 lanes of a wave have one row.
; COPY-LABEL: define {{.*}} @row_of_wave(
; COPY-NOT: call void @llvm.masked.scatter
; COPY: store i32
define amdgpu_kernel void @row_of_wave() "uniform-work-group-size"="true" !reqd_work_group_size !0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %x = lshr i32 %t, 6
  %row = getelementptr [4 x i32], ptr addrspace(3) @a, i32 %x
  %places = getelementptr i32, ptr addrspace(3) %row, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  call void @llvm.masked.scatter.v4i32.v4p3(<4 x i32> <i32 1, i32 2, i32 3, i32 4>, <4 x ptr addrspace(3)> align 1 %places, <4 x i1> splat (i1 true))
  ret void
}

; A wave has two rows.
; COPY-LABEL: define {{.*}} @row_of_half_wave(
; COPY: call void @llvm.masked.scatter
define amdgpu_kernel void @row_of_half_wave() "uniform-work-group-size"="true" !reqd_work_group_size !0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %x = lshr i32 %t, 5
  %row = getelementptr [4 x i32], ptr addrspace(3) @a, i32 %x
  %places = getelementptr i32, ptr addrspace(3) %row, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  call void @llvm.masked.scatter.v4i32.v4p3(<4 x i32> <i32 1, i32 2, i32 3, i32 4>, <4 x ptr addrspace(3)> align 1 %places, <4 x i1> splat (i1 true))
  ret void
}

; A division numbers the waves as well as a shift.
; COPY-LABEL: define {{.*}} @divided_by_wave(
; COPY-NOT: call void @llvm.masked.scatter
; COPY: store i32
define amdgpu_kernel void @divided_by_wave() "uniform-work-group-size"="true" !reqd_work_group_size !0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %x = udiv i32 %t, 64
  %row = getelementptr [4 x i32], ptr addrspace(3) @a, i32 %x
  %places = getelementptr i32, ptr addrspace(3) %row, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  call void @llvm.masked.scatter.v4i32.v4p3(<4 x i32> <i32 1, i32 2, i32 3, i32 4>, <4 x ptr addrspace(3)> align 1 %places, <4 x i1> splat (i1 true))
  ret void
}

; 96 is not a multiple of the wave.
; COPY-LABEL: define {{.*}} @divided_by_more(
; COPY: call void @llvm.masked.scatter
define amdgpu_kernel void @divided_by_more() "uniform-work-group-size"="true" !reqd_work_group_size !0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %x = udiv i32 %t, 96
  %row = getelementptr [4 x i32], ptr addrspace(3) @a, i32 %x
  %places = getelementptr i32, ptr addrspace(3) %row, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  call void @llvm.masked.scatter.v4i32.v4p3(<4 x i32> <i32 1, i32 2, i32 3, i32 4>, <4 x ptr addrspace(3)> align 1 %places, <4 x i1> splat (i1 true))
  ret void
}

; Each line of the group is a whole wave.
; COPY-LABEL: define {{.*}} @line_of_whole_waves(
; COPY-NOT: call void @llvm.masked.scatter
; COPY: store i32
define amdgpu_kernel void @line_of_whole_waves() "uniform-work-group-size"="true" !reqd_work_group_size !1 {
  %x = call i32 @llvm.amdgcn.workitem.id.y()
  %row = getelementptr [4 x i32], ptr addrspace(3) @a, i32 %x
  %places = getelementptr i32, ptr addrspace(3) %row, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  call void @llvm.masked.scatter.v4i32.v4p3(<4 x i32> <i32 1, i32 2, i32 3, i32 4>, <4 x ptr addrspace(3)> align 1 %places, <4 x i1> splat (i1 true))
  ret void
}

; A wave spans two lines.
; COPY-LABEL: define {{.*}} @line_of_part_waves(
; COPY: call void @llvm.masked.scatter
define amdgpu_kernel void @line_of_part_waves() "uniform-work-group-size"="true" !reqd_work_group_size !2 {
  %x = call i32 @llvm.amdgcn.workitem.id.y()
  %row = getelementptr [4 x i32], ptr addrspace(3) @a, i32 %x
  %places = getelementptr i32, ptr addrspace(3) %row, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  call void @llvm.masked.scatter.v4i32.v4p3(<4 x i32> <i32 1, i32 2, i32 3, i32 4>, <4 x ptr addrspace(3)> align 1 %places, <4 x i1> splat (i1 true))
  ret void
}

; The last group of a launch may have shorter lines.
; COPY-LABEL: define {{.*}} @line_of_partial_group(
; COPY: call void @llvm.masked.scatter
define amdgpu_kernel void @line_of_partial_group() !reqd_work_group_size !1 {
  %x = call i32 @llvm.amdgcn.workitem.id.y()
  %row = getelementptr [4 x i32], ptr addrspace(3) @a, i32 %x
  %places = getelementptr i32, ptr addrspace(3) %row, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  call void @llvm.masked.scatter.v4i32.v4p3(<4 x i32> <i32 1, i32 2, i32 3, i32 4>, <4 x ptr addrspace(3)> align 1 %places, <4 x i1> splat (i1 true))
  ret void
}

; @ping adds the id to what @pong gives.
; COPY-LABEL: define {{.*}} @row_from_a_cycle(
; COPY: call void @llvm.masked.scatter
define internal i32 @ping() {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %x = call i32 @pong()
  %y = add i32 %x, %t
  ret i32 %y
}
define internal i32 @pong() {
  %x = call i32 @ping()
  ret i32 %x
}
define amdgpu_kernel void @row_from_a_cycle() "uniform-work-group-size"="true" !reqd_work_group_size !0 {
  %x = call i32 @ping()
  %row = getelementptr [4 x i32], ptr addrspace(3) @a, i32 %x
  %places = getelementptr i32, ptr addrspace(3) %row, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  call void @llvm.masked.scatter.v4i32.v4p3(<4 x i32> <i32 1, i32 2, i32 3, i32 4>, <4 x ptr addrspace(3)> align 1 %places, <4 x i1> splat (i1 true))
  ret void
}

; What was assumed of @ping while it was being looked at must not stick to @pong.
; COPY-LABEL: define {{.*}} @row_from_the_cycle_elsewhere(
; COPY: call void @llvm.masked.scatter
define amdgpu_kernel void @row_from_the_cycle_elsewhere() "uniform-work-group-size"="true" !reqd_work_group_size !0 {
  %x = call i32 @pong()
  %row = getelementptr [4 x i32], ptr addrspace(3) @a, i32 %x
  %places = getelementptr i32, ptr addrspace(3) %row, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  call void @llvm.masked.scatter.v4i32.v4p3(<4 x i32> <i32 1, i32 2, i32 3, i32 4>, <4 x ptr addrspace(3)> align 1 %places, <4 x i1> splat (i1 true))
  ret void
}

; The lanes that skip the scatter would leave their elements out.
; COPY-LABEL: define {{.*}} @some_lanes(
; COPY: call void @llvm.masked.scatter
define amdgpu_kernel void @some_lanes() {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %places = getelementptr i32, ptr addrspace(3) @a, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  %low = icmp ult i32 %t, 2
  br i1 %low, label %taken, label %end
taken:
  call void @llvm.masked.scatter.v4i32.v4p3(<4 x i32> <i32 1, i32 2, i32 3, i32 4>, <4 x ptr addrspace(3)> align 4 %places, <4 x i1> splat (i1 true))
  br label %end
end:
  ret void
}

; Passing values between lanes would need a token.
; COPY-LABEL: define {{.*}} @convergence_tokens(
; COPY: call void @llvm.masked.scatter
define amdgpu_kernel void @convergence_tokens() convergent {
  %token = call token @llvm.experimental.convergence.entry()
  %places = getelementptr i32, ptr addrspace(3) @a, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  call void @llvm.masked.scatter.v4i32.v4p3(<4 x i32> <i32 1, i32 2, i32 3, i32 4>, <4 x ptr addrspace(3)> align 4 %places, <4 x i1> splat (i1 true))
  ret void
}

!0 = !{i32 256, i32 1, i32 1}
!1 = !{i32 64, i32 4, i32 1}
!2 = !{i32 32, i32 8, i32 1}
