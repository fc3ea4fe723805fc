# MLIR's gpu dialect.
fetch() { :; }

if matches mlir-workgroup; then
  begin mlir-workgroup
  mlir-opt-22 workgroup.mlir --pass-pipeline='builtin.module(gpu.module(convert-gpu-to-rocdl{chipset=gfx90a},reconcile-unrealized-casts))' |
    sed '/^module {/d; /^}/d; s/gpu.module @kernels/module/' | mlir-translate-22 --mlir-to-llvmir -o "$out/mlir-workgroup.ll"
fi
