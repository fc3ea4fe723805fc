; Each scatter or gather is shared out and gives the same results, or stays with its reason. A marker whose shapes do not
; agree is an error.
; RUN: cases %s --distribute --mcpu gfx942 --verify none | filecheck %s

target triple = "amdgcn-amd-amdhsa"

attributes #0 = { "amdgpu-flat-work-group-size"="64,64" "uniform-work-group-size"="true" }
attributes #1 = { "uniform-work-group-size"="true" }

;--- offsets-constant --run 64 --number 50
; A scatter needs distinct addresses.
; CHECK-LABEL: --- offsets-constant:
; CHECK: is shared: {{.*}}one access
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n) #0 {
  %steps = call <8 x i32> @llvm.stepvector.v8i32()
  %offsets = add <8 x i32> <i32 5, i32 3, i32 9, i32 1, i32 0, i32 7, i32 2, i32 4>, zeroinitializer
  %to = getelementptr i32, ptr addrspace(1) %out, <8 x i32> %offsets
  call void @llvm.masked.scatter.v8i32.v8p1(<8 x i32> %steps, <8 x ptr addrspace(1)> align 4 %to, <8 x i1> splat (i1 true))
  ret void
}

;--- offsets-subtracted --run 64 --number 50
; CHECK-LABEL: --- offsets-subtracted:
; CHECK: is shared: {{.*}}one access
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n) #0 {
  %steps = call <8 x i32> @llvm.stepvector.v8i32()
  %one = insertelement <8 x i32> poison, i32 %n, i32 0
  %all = shufflevector <8 x i32> %one, <8 x i32> poison, <8 x i32> zeroinitializer
  %offsets = sub <8 x i32> %all, %steps
  %to = getelementptr i32, ptr addrspace(1) %out, <8 x i32> %offsets
  call void @llvm.masked.scatter.v8i32.v8p1(<8 x i32> %steps, <8 x ptr addrspace(1)> align 4 %to, <8 x i1> splat (i1 true))
  ret void
}

;--- offsets-scaled --run 64 --number 50
; CHECK-LABEL: --- offsets-scaled:
; CHECK: is shared: {{.*}}one access
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n) #0 {
  %steps = call <8 x i32> @llvm.stepvector.v8i32()
  %one = insertelement <8 x i32> poison, i32 %n, i32 0
  %all = shufflevector <8 x i32> %one, <8 x i32> poison, <8 x i32> zeroinitializer
  %moved = add <8 x i32> %all, %steps
  %offsets = shl <8 x i32> %moved, splat (i32 2)
  %to = getelementptr i32, ptr addrspace(1) %out, <8 x i32> %offsets
  call void @llvm.masked.scatter.v8i32.v8p1(<8 x i32> %steps, <8 x ptr addrspace(1)> align 4 %to, <8 x i1> splat (i1 true))
  ret void
}

;--- offsets-repeated
; CHECK-LABEL: --- offsets-repeated:
; CHECK: stays: {{.*}}distinct
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n) #0 {
  %steps = call <8 x i32> @llvm.stepvector.v8i32()
  %one = insertelement <8 x i32> poison, i32 %n, i32 0
  %all = shufflevector <8 x i32> %one, <8 x i32> poison, <8 x i32> zeroinitializer
  %offsets = add <8 x i32> %all, <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 0>
  %to = getelementptr i32, ptr addrspace(1) %out, <8 x i32> %offsets
  call void @llvm.masked.scatter.v8i32.v8p1(<8 x i32> %steps, <8 x ptr addrspace(1)> align 4 %to, <8 x i1> splat (i1 true))
  ret void
}

;--- offsets-run-time-stride
; CHECK-LABEL: --- offsets-run-time-stride:
; CHECK: stays: {{.*}}distinct
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n) #0 {
  %steps = call <8 x i32> @llvm.stepvector.v8i32()
  %one = insertelement <8 x i32> poison, i32 %n, i32 0
  %all = shufflevector <8 x i32> %one, <8 x i32> poison, <8 x i32> zeroinitializer
  %offsets = mul <8 x i32> %all, %steps
  %to = getelementptr i32, ptr addrspace(1) %out, <8 x i32> %offsets
  call void @llvm.masked.scatter.v8i32.v8p1(<8 x i32> %steps, <8 x ptr addrspace(1)> align 4 %to, <8 x i1> splat (i1 true))
  ret void
}

;--- offsets-wrapping
; CHECK-LABEL: --- offsets-wrapping:
; CHECK: stays: {{.*}}distinct
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n) #0 {
  %steps = call <8 x i32> @llvm.stepvector.v8i32()
  %one = insertelement <8 x i32> poison, i32 %n, i32 0
  %all = shufflevector <8 x i32> %one, <8 x i32> poison, <8 x i32> zeroinitializer
  %moved = add <8 x i32> %all, %steps
  %offsets = shl <8 x i32> %moved, splat (i32 30)
  %to = getelementptr i32, ptr addrspace(1) %out, <8 x i32> %offsets
  call void @llvm.masked.scatter.v8i32.v8p1(<8 x i32> %steps, <8 x ptr addrspace(1)> align 4 %to, <8 x i1> splat (i1 true))
  ret void
}

;--- offsets-masked
; CHECK-LABEL: --- offsets-masked:
; CHECK: stays: {{.*}}distinct
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n) #0 {
  %steps = call <8 x i32> @llvm.stepvector.v8i32()
  %one = insertelement <8 x i32> poison, i32 %n, i32 0
  %all = shufflevector <8 x i32> %one, <8 x i32> poison, <8 x i32> zeroinitializer
  %moved = add <8 x i32> %all, %steps
  %offsets = and <8 x i32> %moved, splat (i32 3)
  %to = getelementptr i32, ptr addrspace(1) %out, <8 x i32> %offsets
  call void @llvm.masked.scatter.v8i32.v8p1(<8 x i32> %steps, <8 x ptr addrspace(1)> align 4 %to, <8 x i1> splat (i1 true))
  ret void
}

;--- offsets-ored
; CHECK-LABEL: --- offsets-ored:
; CHECK: stays: {{.*}}distinct
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n) #0 {
  %steps = call <8 x i32> @llvm.stepvector.v8i32()
  %one = insertelement <8 x i32> poison, i32 %n, i32 0
  %all = shufflevector <8 x i32> %one, <8 x i32> poison, <8 x i32> zeroinitializer
  %offsets = or <8 x i32> %all, %steps
  %to = getelementptr i32, ptr addrspace(1) %out, <8 x i32> %offsets
  call void @llvm.masked.scatter.v8i32.v8p1(<8 x i32> %steps, <8 x ptr addrspace(1)> align 4 %to, <8 x i1> splat (i1 true))
  ret void
}

;--- offsets-loaded
; CHECK-LABEL: --- offsets-loaded:
; CHECK: stays: {{.*}}distinct
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n) #0 {
  %steps = call <8 x i32> @llvm.stepvector.v8i32()
  %offsets = load <8 x i32>, ptr addrspace(1) %in
  %to = getelementptr i32, ptr addrspace(1) %out, <8 x i32> %offsets
  call void @llvm.masked.scatter.v8i32.v8p1(<8 x i32> %steps, <8 x ptr addrspace(1)> align 4 %to, <8 x i1> splat (i1 true))
  ret void
}

;--- elements-overlap-in-part
; CHECK-LABEL: --- elements-overlap-in-part:
; CHECK: stays: {{.*}}distinct
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n) #0 {
  %steps = call <8 x i32> @llvm.stepvector.v8i32()
  %to = getelementptr i16, ptr addrspace(1) %out, <8 x i32> %steps
  call void @llvm.masked.scatter.v8i32.v8p1(<8 x i32> %steps, <8 x ptr addrspace(1)> align 4 %to, <8 x i1> splat (i1 true))
  ret void
}

;--- own-values
; CHECK-LABEL: --- own-values:
; CHECK: stays: %all may differ
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n) #0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %one = insertelement <8 x i32> poison, i32 %id, i32 0
  %all = shufflevector <8 x i32> %one, <8 x i32> poison, <8 x i32> zeroinitializer
  %steps = call <8 x i32> @llvm.stepvector.v8i32()
  %to = getelementptr i32, ptr addrspace(1) %out, <8 x i32> %steps
  call void @llvm.masked.scatter.v8i32.v8p1(<8 x i32> %all, <8 x ptr addrspace(1)> align 4 %to, <8 x i1> splat (i1 true))
  ret void
}

;--- under-a-branch
; CHECK-LABEL: --- under-a-branch:
; CHECK: stays: {{.*}}lanes{{.*}}reach
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n) #0 {
  %steps = call <8 x i32> @llvm.stepvector.v8i32()
  %to = getelementptr i32, ptr addrspace(1) %out, <8 x i32> %steps
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %first = icmp eq i32 %id, 0
  br i1 %first, label %some, label %end
some:
  call void @llvm.masked.scatter.v8i32.v8p1(<8 x i32> %steps, <8 x ptr addrspace(1)> align 4 %to, <8 x i1> splat (i1 true))
  br label %end
end:
  ret void
}

;--- too-wide --mcpu gfx1100
; CHECK-LABEL: --- too-wide:
; CHECK: stays: {{.*}}wider{{.*}}32
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n) #0 {
  %steps = call <64 x i32> @llvm.stepvector.v64i32()
  %to = getelementptr i32, ptr addrspace(1) %out, <64 x i32> %steps
  call void @llvm.masked.scatter.v64i32.v64p1(<64 x i32> %steps, <64 x ptr addrspace(1)> align 4 %to, <64 x i1> splat (i1 true))
  ret void
}

;--- update-in-place --run 3 --once
; A short wave takes turns, and each turn reads only what it overwrites.
; CHECK-LABEL: --- update-in-place:
; CHECK: gather {{.*}} is shared
; CHECK: scatter {{.*}} is shared
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n) {
  %steps = call <8 x i32> @llvm.stepvector.v8i32()
  %to = getelementptr i64, ptr addrspace(1) %in, <8 x i32> %steps
  %old = call <8 x i32> @llvm.masked.gather.v8i32.v8p1(<8 x ptr addrspace(1)> align 4 %to, <8 x i1> splat (i1 true), <8 x i32> zeroinitializer)
  %new = mul <8 x i32> %old, %old
  call void @llvm.masked.scatter.v8i32.v8p1(<8 x i32> %new, <8 x ptr addrspace(1)> align 4 %to, <8 x i1> splat (i1 true))
  ret void
}

;--- lanes-see-what-the-others-scattered --run 64
; CHECK-LABEL: --- lanes-see-what-the-others-scattered:
; CHECK: is shared: {{.*}}one access
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n) #0 {
  %steps = call <8 x i32> @llvm.stepvector.v8i32()
  %to = getelementptr i32, ptr addrspace(1) %out, <8 x i32> %steps
  call void @llvm.masked.scatter.v8i32.v8p1(<8 x i32> %steps, <8 x ptr addrspace(1)> align 4 %to, <8 x i1> splat (i1 true))
  %seen = load <8 x i32>, ptr addrspace(1) %out, align 4
  %far = getelementptr i32, ptr addrspace(1) %in, i32 100
  store <8 x i32> %seen, ptr addrspace(1) %far, align 4
  ret void
}

;--- result-needed-whole --run 64
; CHECK-LABEL: --- result-needed-whole:
; CHECK: rebuilt
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n) #0 {
  %from = getelementptr i32, ptr addrspace(1) %in, <8 x i32> <i32 121, i32 303, i32 278, i32 66, i32 189, i32 468, i32 309, i32 242>
  %got = call <8 x i32> @llvm.masked.gather.v8i32.v8p1(<8 x ptr addrspace(1)> align 4 %from, <8 x i1> <i1 1, i1 0, i1 1, i1 0, i1 1, i1 0, i1 1, i1 0>, <8 x i32> zeroinitializer)
  store <8 x i32> %got, ptr addrspace(1) %out, align 4
  ret void
}

;--- result-needed-whole-in-short-waves
; CHECK-LABEL: --- result-needed-whole-in-short-waves:
; CHECK: stays: {{.*}}fewer{{.*}}8 lanes
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n) {
  %steps = call <8 x i32> @llvm.stepvector.v8i32()
  %from = getelementptr i32, ptr addrspace(1) %in, <8 x i32> %steps
  %got = call <8 x i32> @llvm.masked.gather.v8i32.v8p1(<8 x ptr addrspace(1)> align 4 %from, <8 x i1> splat (i1 true), <8 x i32> zeroinitializer)
  store <8 x i32> %got, ptr addrspace(1) %out, align 4
  ret void
}

;--- integer-mask-and-gathered-pointers --run 64 --number 178 --text
; CHECK-LABEL: --- integer-mask-and-gathered-pointers:
; CHECK: is shared
; CHECK-NOT: %mask
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n) #0 {
  %bits = trunc i32 %n to i8
  %mask = bitcast i8 %bits to <8 x i1>
  %from = getelementptr i64, ptr addrspace(1) %in, <8 x i32> <i32 8, i32 7, i32 6, i32 5, i32 4, i32 3, i32 2, i32 1>
  %got = call <8 x ptr addrspace(1)> @llvm.masked.gather.v8p1.v8p1(<8 x ptr addrspace(1)> %from, i32 8, <8 x i1> %mask, <8 x ptr addrspace(1)> zeroinitializer)
  store <8 x ptr addrspace(1)> %got, ptr addrspace(1) %out, align 8
  ret void
}

;--- wave-number --run 160x1
; Each wave may scatter to a place of its own.
; CHECK-LABEL: --- wave-number:
; CHECK: is shared: {{.*}}one access
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n) #1 !reqd_work_group_size !{i32 160, i32 1, i32 1} {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %wave = lshr i32 %id, 6
  %own = getelementptr [8 x i32], ptr addrspace(1) %out, i32 %wave
  %steps = call <8 x i32> @llvm.stepvector.v8i32()
  %to = getelementptr i32, ptr addrspace(1) %own, <8 x i32> %steps
  call void @llvm.masked.scatter.v8i32.v8p1(<8 x i32> %steps, <8 x ptr addrspace(1)> align 4 %to, <8 x i1> splat (i1 true))
  ret void
}

;--- wave-quotient --run 128x2
; CHECK-LABEL: --- wave-quotient:
; CHECK: is shared: {{.*}}one access
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n) #1 !reqd_work_group_size !{i32 128, i32 2, i32 1} {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %wave = udiv i32 %id, 64
  %own = getelementptr [8 x i32], ptr addrspace(1) %out, i32 %wave
  %steps = call <8 x i32> @llvm.stepvector.v8i32()
  %to = getelementptr i32, ptr addrspace(1) %own, <8 x i32> %steps
  call void @llvm.masked.scatter.v8i32.v8p1(<8 x i32> %steps, <8 x ptr addrspace(1)> align 4 %to, <8 x i1> splat (i1 true))
  ret void
}

;--- wave-half
; CHECK-LABEL: --- wave-half:
; CHECK: stays: %to may differ
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n) #1 !reqd_work_group_size !{i32 128, i32 1, i32 1} {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %wave = lshr i32 %id, 5
  %own = getelementptr [8 x i32], ptr addrspace(1) %out, i32 %wave
  %steps = call <8 x i32> @llvm.stepvector.v8i32()
  %to = getelementptr i32, ptr addrspace(1) %own, <8 x i32> %steps
  call void @llvm.masked.scatter.v8i32.v8p1(<8 x i32> %steps, <8 x ptr addrspace(1)> align 4 %to, <8 x i1> splat (i1 true))
  ret void
}

;--- wave-straddles-rows
; CHECK-LABEL: --- wave-straddles-rows:
; CHECK: stays: %to may differ
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n) #1 !reqd_work_group_size !{i32 96, i32 2, i32 1} {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %wave = lshr i32 %id, 6
  %own = getelementptr [8 x i32], ptr addrspace(1) %out, i32 %wave
  %steps = call <8 x i32> @llvm.stepvector.v8i32()
  %to = getelementptr i32, ptr addrspace(1) %own, <8 x i32> %steps
  call void @llvm.masked.scatter.v8i32.v8p1(<8 x i32> %steps, <8 x ptr addrspace(1)> align 4 %to, <8 x i1> splat (i1 true))
  ret void
}

;--- wave-row --run 64x3
; CHECK-LABEL: --- wave-row:
; CHECK: is shared: {{.*}}one access
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n) #1 !reqd_work_group_size !{i32 64, i32 3, i32 1} {
  %wave = call i32 @llvm.amdgcn.workitem.id.y()
  %own = getelementptr [8 x i32], ptr addrspace(1) %out, i32 %wave
  %steps = call <8 x i32> @llvm.stepvector.v8i32()
  %to = getelementptr i32, ptr addrspace(1) %own, <8 x i32> %steps
  call void @llvm.masked.scatter.v8i32.v8p1(<8 x i32> %steps, <8 x ptr addrspace(1)> align 4 %to, <8 x i1> splat (i1 true))
  ret void
}

;--- wave-two-rows
; CHECK-LABEL: --- wave-two-rows:
; CHECK: stays: %to may differ
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n) #1 !reqd_work_group_size !{i32 32, i32 4, i32 1} {
  %wave = call i32 @llvm.amdgcn.workitem.id.y()
  %own = getelementptr [8 x i32], ptr addrspace(1) %out, i32 %wave
  %steps = call <8 x i32> @llvm.stepvector.v8i32()
  %to = getelementptr i32, ptr addrspace(1) %own, <8 x i32> %steps
  call void @llvm.masked.scatter.v8i32.v8p1(<8 x i32> %steps, <8 x ptr addrspace(1)> align 4 %to, <8 x i1> splat (i1 true))
  ret void
}

;--- bad-marker-elements --refused
; CHECK-LABEL: --- bad-marker-elements:
; CHECK: error: {{.*}}line {{[0-9]+}}: @ldslower.scatter.x{{.*}}9 elements{{.*}}4 offsets
declare void @ldslower.scatter.x(<9 x i8>, ptr, <4 x i32>, <4 x i1>)
define amdgpu_kernel void @k() {
  call void @ldslower.scatter.x(<9 x i8> poison, ptr null, <4 x i32> poison, <4 x i1> poison)
  ret void
}

;--- bad-marker-mask-bits --refused
; CHECK-LABEL: --- bad-marker-mask-bits:
; CHECK: error: {{.*}}line {{[0-9]+}}: @ldslower.gather.x has 4 offsets but 8 mask bits
declare <8 x i8> @ldslower.gather.x(ptr, <4 x i32>, <8 x i1>)
define amdgpu_kernel void @k() {
  call <8 x i8> @ldslower.gather.x(ptr null, <4 x i32> poison, <8 x i1> poison)
  ret void
}

;--- bad-marker-offsets --refused
; CHECK-LABEL: --- bad-marker-offsets:
; CHECK: error: {{.*}}line {{[0-9]+}}: @ldslower.gather.x{{.*}}offsets
declare <8 x i8> @ldslower.gather.x(ptr, <4 x float>, <4 x i1>)
define amdgpu_kernel void @k() {
  call <8 x i8> @ldslower.gather.x(ptr null, <4 x float> poison, <4 x i1> poison)
  ret void
}

;--- bad-marker-mask --refused
; CHECK-LABEL: --- bad-marker-mask:
; CHECK: error: {{.*}}line {{[0-9]+}}: @ldslower.gather.x{{.*}}mask
declare <8 x i8> @ldslower.gather.x(ptr, <4 x i32>, <4 x i8>)
define amdgpu_kernel void @k() {
  call <8 x i8> @ldslower.gather.x(ptr null, <4 x i32> poison, <4 x i8> poison)
  ret void
}

;--- bad-marker-base --refused
; CHECK-LABEL: --- bad-marker-base:
; CHECK: error: {{.*}}line {{[0-9]+}}: @ldslower.gather.x{{.*}}base
declare <8 x i8> @ldslower.gather.x(<4 x ptr>, <4 x i32>, <4 x i1>)
define amdgpu_kernel void @k() {
  call <8 x i8> @ldslower.gather.x(<4 x ptr> poison, <4 x i32> poison, <4 x i1> poison)
  ret void
}

;--- bad-marker-element-type --refused
; CHECK-LABEL: --- bad-marker-element-type:
; CHECK: error: {{.*}}line {{[0-9]+}}: @ldslower.gather.x{{.*}}elements{{.*}}i1
declare <8 x i1> @ldslower.gather.x(ptr, <4 x i32>, <4 x i1>)
define amdgpu_kernel void @k() {
  call <8 x i1> @ldslower.gather.x(ptr null, <4 x i32> poison, <4 x i1> poison)
  ret void
}

;--- bad-marker-result --refused
; CHECK-LABEL: --- bad-marker-result:
; CHECK: error: {{.*}}line {{[0-9]+}}: @ldslower.gather.x{{.*}}result
declare i8 @ldslower.gather.x(ptr, <4 x i32>, <4 x i1>)
define amdgpu_kernel void @k() {
  call i8 @ldslower.gather.x(ptr null, <4 x i32> poison, <4 x i1> poison)
  ret void
}

;--- bad-marker-count --refused
; CHECK-LABEL: --- bad-marker-count:
; CHECK: error: {{.*}}line {{[0-9]+}}: @ldslower.scatter.x {{.*}}but has 2 arguments
declare void @ldslower.scatter.x(<4 x i8>, ptr)
define amdgpu_kernel void @k() {
  call void @ldslower.scatter.x(<4 x i8> poison, ptr null)
  ret void
}

;--- bad-marker-scatter-result --refused
; CHECK-LABEL: --- bad-marker-scatter-result:
; CHECK: error: {{.*}}line {{[0-9]+}}: @ldslower.scatter.x must return void
declare i8 @ldslower.scatter.x(<4 x i8>, ptr, <4 x i32>, <4 x i1>)
define amdgpu_kernel void @k() {
  call i8 @ldslower.scatter.x(<4 x i8> poison, ptr null, <4 x i32> poison, <4 x i1> poison)
  ret void
}
