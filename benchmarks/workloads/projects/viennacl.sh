# ViennaCL: sparse and dense linear algebra, written for CUDA. include/cuda_runtime.h maps that to HIP.
fetch() { debian libviennacl-dev; }

viennacl() { hip "viennacl-$1" viennacl.hip -isystem include -include cuda_runtime.h "-DUSE_$2" "${@:3}"; }

viennacl bisect BISECT
viennacl bisect-debug BISECT "${line_tables[@]}"
viennacl iterative ITERATIVE
cpu=gfx1100 viennacl iterative-gfx1100 ITERATIVE
viennacl sparse SPARSE
viennacl dense DENSE
