# CLBlast: tiled BLAS kernels with required work-group sizes.
fetch() { debian libclblast1; }

embedded clblast-amax libclblast.so.1 'define PRECISION|void XamaxEpilogue' -DPRECISION=64
gemm=(-DWGD=32 -D{MDIMCD,NDIMCD,MDIMAD,NDIMBD}=8 -DKWID=2 -DVW{MD,ND}=2)
embedded clblast-gemm libclblast.so.1 'define PRECISION|void XgemmDirectTT' "${gemm[@]}" -O3
embedded clblast-gemm-noinline libclblast.so.1 'define PRECISION|void XgemmDirectTT' "${gemm[@]}" -fno-inline
cc=clang-19 embedded clblast-gemm-clang19 libclblast.so.1 'define PRECISION|void XgemmDirectTT' "${gemm[@]}"
embedded clblast-invert libclblast.so.1 'define PRECISION|void InvertDiagonalBlock|TripleMatMul64Part2Upper' \
  -DROUTINE_INVERT
