# darktable: image filters, whose local memory is mostly passed as kernel arguments.
fetch() { debian darktable; }

dt=usr/share/darktable/kernels
cl darktable-bilateral $dt/bilateral.cl
cl darktable-markesteijn $dt/demosaic_markesteijn.cl -O3
