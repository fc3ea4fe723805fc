# pyFAI and silx: X-ray diffraction and tomography.
fai=usr/lib/python3/dist-packages/pyFAI/resources/openCL silx=usr/lib/python3/dist-packages/silx/resources/opencl
fetch() {
  debian python3-{pyfai,silx} libclc-22
  cat $silx/doubleword.cl $fai/{preprocess,memset,ocl_azim_CSR,peak_finder}.cl | grep -v for_eclipse >k.cl
}

pyfai=(k.cl -DNBINS=1000 -DNIMAGE=1048576 -DWORKGROUP_SIZE=256)
cl pyfai-csr "${pyfai[@]}"
cl pyfai-csr-noinline "${pyfai[@]}" -fno-inline
cl silx-projection $silx/proj.cl
# The same source with libclc's builtins in place of ROCm's.
cl silx-backprojection $silx/backproj.cl -DDONT_USE_TEXTURES
cl silx-backprojection-libclc $silx/backproj.cl -DDONT_USE_TEXTURES -nogpulib \
  -Xclang -mlink-builtin-bitcode -Xclang usr/lib/clc/amdgcn-amd-amdhsa.bc
