; Two kernels over a patch of 16 by 16 pixels, with one work-item for each pixel and 16 channels in a pixel.
;
; @blur mixes each pixel with the one beside it, then with the one below it, and then calls @contrast.
; Barriers part the three stages, so their buffers can lie in the same bytes. @weights is needed throughout.
; %curve is passed to a function, so llc leaves it in scratch memory.

target triple = "amdgcn-amd-amdhsa"

@weights = internal addrspace(3) global [256 x float] poison, align 4
@rows = internal addrspace(3) global [256 x <16 x float>] poison, align 16
@columns = internal addrspace(3) global [256 x <16 x float>] poison, align 16
@levels = internal addrspace(3) global [256 x <4 x float>] poison, align 16

define amdgpu_kernel void @blur(ptr addrspace(1) %pixels, ptr addrspace(1) %mask, ptr addrspace(1) %out) #0 {
  %curve = alloca [4 x float], align 4, addrspace(5)
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %beside = xor i32 %item, 1
  %below = xor i32 %item, 16

  ; Fill @weights and @rows.
  %mask.mine = getelementptr inbounds float, ptr addrspace(1) %mask, i32 %item
  %weight = load float, ptr addrspace(1) %mask.mine
  %weights.mine = getelementptr inbounds float, ptr addrspace(3) @weights, i32 %item
  store float %weight, ptr addrspace(3) %weights.mine
  %pixels.mine = getelementptr inbounds <16 x float>, ptr addrspace(1) %pixels, i32 %item
  %pixel = load <16 x float>, ptr addrspace(1) %pixels.mine, align 16
  %rows.mine = getelementptr inbounds <16 x float>, ptr addrspace(3) @rows, i32 %item
  store <16 x float> %pixel, ptr addrspace(3) %rows.mine, align 16
  call void @barrier()

  ; The last use of @rows.
  %rows.beside = getelementptr inbounds <16 x float>, ptr addrspace(3) @rows, i32 %beside
  %pixel.beside = load <16 x float>, ptr addrspace(3) %rows.beside, align 16
  %pair = fadd <16 x float> %pixel, %pixel.beside
  call void @barrier()

  ; The whole life of @columns.
  %columns.mine = getelementptr inbounds <16 x float>, ptr addrspace(3) @columns, i32 %item
  store <16 x float> %pair, ptr addrspace(3) %columns.mine, align 16
  call void @barrier()
  %columns.below = getelementptr inbounds <16 x float>, ptr addrspace(3) @columns, i32 %below
  %pair.below = load <16 x float>, ptr addrspace(3) %columns.below, align 16
  %square = fadd <16 x float> %pair, %pair.below
  call void @barrier()

  ; @contrast brings @levels.
  %colour = shufflevector <16 x float> %square, <16 x float> poison, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  %edges = call <4 x float> @contrast(<4 x float> %colour, i32 %item)
  store <4 x float> %edges, ptr addrspace(5) %curve, align 4
  %tone = call float @pick(ptr addrspace(5) %curve, i32 %item)
  %weights.beside = getelementptr inbounds float, ptr addrspace(3) @weights, i32 %beside
  %weight.beside = load float, ptr addrspace(3) %weights.beside
  %weighted = fmul float %tone, %weight.beside
  %result = call float @llvm.vector.reduce.fadd.v16f32(float %weighted, <16 x float> %square)
  %out.mine = getelementptr inbounds float, ptr addrspace(1) %out, i32 %item
  store float %result, ptr addrspace(1) %out.mine
  ret void
}

define amdgpu_kernel void @sharpen(ptr addrspace(1) %colours) #0 {
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %colours.mine = getelementptr inbounds <4 x float>, ptr addrspace(1) %colours, i32 %item
  %colour = load <4 x float>, ptr addrspace(1) %colours.mine
  %edges = call <4 x float> @contrast(<4 x float> %colour, i32 %item)
  %sharp = fadd <4 x float> %colour, %edges
  store <4 x float> %sharp, ptr addrspace(1) %colours.mine
  ret void
}

; How a colour differs from that of the pixel diagonally next to it.
define internal <4 x float> @contrast(<4 x float> %colour, i32 %item) #1 {
  %levels.mine = getelementptr inbounds <4 x float>, ptr addrspace(3) @levels, i32 %item
  store <4 x float> %colour, ptr addrspace(3) %levels.mine
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %diagonal = xor i32 %item, 17
  %levels.diagonal = getelementptr inbounds <4 x float>, ptr addrspace(3) @levels, i32 %diagonal
  %other = load <4 x float>, ptr addrspace(3) %levels.diagonal
  %difference = fsub <4 x float> %colour, %other
  ret <4 x float> %difference
}

define internal float @pick(ptr addrspace(5) %curve, i32 %item) #1 {
  %index = and i32 %item, 3
  %point = getelementptr inbounds float, ptr addrspace(5) %curve, i32 %index
  %tone = load float, ptr addrspace(5) %point
  ret float %tone
}

define internal void @barrier() #1 {
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare void @llvm.amdgcn.s.barrier()
declare float @llvm.vector.reduce.fadd.v16f32(float, <16 x float>)

attributes #0 = { convergent norecurse nounwind "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="256,256" }
attributes #1 = { convergent norecurse nounwind "target-cpu"="gfx942" }
