# OpenCV: the definitions are of the kind that its host code passes.
fetch() { debian libopencv-{core,imgproc,photo,video}406; }

embedded opencv-canny libopencv_imgproc.so.406 stage1_with_sobel \
  -DWITH_SOBEL -Dcn=1 -DTYPE=uchar -Dconvert_floatN=convert_float -DfloatN=float -DGRP_SIZE{X=32,Y=8}
embedded opencv-pyrup libopencv_imgproc.so.406 pyrUp_unrolled \
  -DT=uchar4 -DT1=uchar -DFT=float4 -Dcn=4 -DLOCAL_SIZE=16 -DconvertTo{T=convert_uchar4_sat_rte,FT=convert_float4}
embedded opencv-laplacian libopencv_imgproc.so.406 'void laplacian' \
  -DBORDER_REPLICATE -DCN=1 -DBLK_{X=16,Y=16} -DRADIUS=2 -D{srcT,srcT1,dstT,dstT1,WT,WT1}=float \
  -DconvertTo{WT,DT}=noconvert -DKERNEL_MATRIX_{X='1,0,-2,0,1',Y='1,4,6,4,1'}
embedded opencv-integral libopencv_imgproc.so.406 integral_sum_cols \
  -DSUM_SQUARE -DDOUBLE_SUPPORT -DsumT=int -DsumSQT=double
embedded opencv-nlmeans libopencv_photo.so.406 fastNlMeansDenoising \
  -DOP_CALC_FASTNLMEANS -Dcn=1 -D{pixel_t,sample_t}=uchar -D{int_t,wlut_t,weight_t,sum_t}=int -Dpsz=1 \
  -Dconvert_{int_t,sum_t,weight_t}=convert_int -Dconvert_pixel_t=convert_uchar_sat -DCTA_SIZE=256 \
  -DBLOCK_{COLS,ROWS}=32 -DTEMPLATE_SIZE{=7,2=3} -DSEARCH_SIZE{=21,2=10}
embedded opencv-pyrlk libopencv_video.so.406 lkSparse -DWS{X,Y}=1 -O3
embedded opencv-pyrlk-debug libopencv_video.so.406 lkSparse -DWS{X,Y}=1 -g -fdebug-compilation-dir=.
embedded opencv-pyrlk-O0 libopencv_video.so.406 lkSparse -DWS{X,Y}=1 -O0
embedded opencv-pyrlk-noinline libopencv_video.so.406 lkSparse -DWS{X,Y}=1 -fno-inline
embedded opencv-meanstddev libopencv_core.so.406 'void meanStdDev' \
  -DDOUBLE_SUPPORT -DHAVE_MASK -Dcn=1 -DsrcT{,1}=uchar -DdstT{,1}=int -DsqdstT{,1}=double \
  -DconvertTo{DT=convert_int,SDT=convert_double} -DWGS=256 -DWGS2_ALIGNED=128
