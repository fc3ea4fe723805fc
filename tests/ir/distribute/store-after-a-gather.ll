; The wave gathers indices, overwrites the first one, and gathers through them under the same mask. SimplifyCFG joins the
; two guards and copies the store into both arms. The lanes that are masked off must not store before lane 0 has read.
; RUN: needs opt-22 && ldslower %s --distribute --mcpu gfx942 -o %t.ll && opt-22 -S -O3 %t.ll -o %t.opt.ll
; RUN: emulate %t.opt.ll --before %s --numbers 3

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %indices, ptr addrspace(1) %table, i8 %bits) #0 {
  %mask = bitcast i8 %bits to <8 x i1>
  %at = getelementptr i32, ptr addrspace(1) %indices, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %found = call <8 x i32> @llvm.masked.gather.v8i32.v8p1(<8 x ptr addrspace(1)> %at, i32 4, <8 x i1> %mask, <8 x i32> zeroinitializer)
  store i32 77, ptr addrspace(1) %indices
  %from = getelementptr i32, ptr addrspace(1) %table, <8 x i32> %found
  %values = call <8 x i32> @llvm.masked.gather.v8i32.v8p1(<8 x ptr addrspace(1)> %from, i32 4, <8 x i1> %mask, <8 x i32> zeroinitializer)
  %to = getelementptr i32, ptr addrspace(1) %out, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  call void @llvm.masked.scatter.v8i32.v8p1(<8 x i32> %values, <8 x ptr addrspace(1)> %to, i32 4, <8 x i1> %mask)
  ret void
}

attributes #0 = { "amdgpu-flat-work-group-size"="64,64" "uniform-work-group-size"="true" }
