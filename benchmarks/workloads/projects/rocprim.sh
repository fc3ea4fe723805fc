# rocPRIM: sorts, scans and reductions, over a device and within a block.
fetch() { debian librocprim-dev; }

for family in radix_sort segmented_sort merge_sort scan reduce histogram select; do
  hip rocprim-$family rocprim.hip -DUSE_${family^^}
done
hip rocprim-reduce-noinline rocprim.hip -DUSE_REDUCE -O2 -fno-inline
hip rocprim-scan-O0 rocprim.hip -DUSE_SCAN -O0
hip rocprim-all-debug rocprim.hip -DUSE_ALL -g -fdebug-compilation-dir=.
hip rocprim-blocks rocprim_blocks.hip
hip rocprim-blocks-noinline rocprim_blocks.hip -O2 -fno-inline
hip rocprim-blocks-O0 rocprim_blocks.hip -O0
