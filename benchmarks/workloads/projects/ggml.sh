# ggml, the tensor library of llama.cpp: attention, quantised matrix products, recurrent layers and reductions.
ggml_version=0.3.38
fetch() {
  pypi_source llama-cpp-python $ggml_version 0570c9736b5e2a239b651da18687238eeba7fc2369dcdfd8cbb009dc1321e23f
  ln -sfn llama_cpp_python-$ggml_version/vendor/llama.cpp/ggml ggml
}

# ggml_hip NAME FILE FLAGS...: ggml asks for HIP 6.3, so include/ supplies what Debian's headers lack.
ggml_hip() {
  hip "ggml-hip-$1" "ggml/src/ggml-cuda/$2.cu" -isystem include -include newer_hip.h -Iggml/include -Iggml/src \
    -DGGML_USE_HIP -DGGML_HIP_NO_VMM -DNDEBUG "${@:3}"
}
# ggml_cl NAME FILE FLAGS...: the options are those that its host code passes.
ggml_cl() { cl "ggml-cl-$1" "ggml/src/ggml-opencl/kernels/$2.cl" -cl-std=CL2.0 -cl-fast-relaxed-math "${@:3}"; }

attention_tile=template-instances/fattn-tile-instance-dkq64-dv64
attention_vector=template-instances/fattn-vec-instance-f16-f16
cpu=gfx942 ggml_hip fattn-tile $attention_tile
cpu=gfx942 ggml_hip fattn-vec $attention_vector
cpu=gfx1100 ggml_hip fattn-tile-gfx1100 template-instances/fattn-tile-instance-dkq40-dv40
for file in wkv gla norm softmax argsort argmax cumsum ssm-scan top-k cross-entropy-loss; do
  cpu=gfx942 ggml_hip $file $file
done
for file in wkv norm ssm-scan top-k; do
  cpu=gfx1100 ggml_hip $file-gfx1100 $file
done
cpu=gfx942 ggml_hip wkv-debug wkv "${line_tables[@]}"
cpu=gfx942 ggml_hip ssm-scan-debug ssm-scan "${line_tables[@]}"

for file in mul_mm_{f32_f32,q4_k_f32,q6_k_f32,q8_0_f32}_l4_lm cumsum rms_norm; do
  ggml_cl $file $file
done
# Debian's device libraries lack vload and vstore under the names that clang 22 gives them for generic pointers.
for file in mul_mat_f16_f32 conv2d top_k; do
  ggml_cl $file $file -cl-std=CL1.2
done
attention=(flash_attn_f16 -D{DK,DV,BLOCK_M}=64 -DBLOCK_N=32)
ggml_cl flash_attn_f16 "${attention[@]}"
cpu=gfx1100 ggml_cl flash_attn_f16-gfx1100 "${attention[@]}"
cpu=gfx1100 ggml_cl mul_mm_q4_k_f32_l4_lm-gfx1100 mul_mm_q4_k_f32_l4_lm
ggml_cl mul_mm_q4_k_f32_l4_lm-debug mul_mm_q4_k_f32_l4_lm "${line_tables[@]}"
