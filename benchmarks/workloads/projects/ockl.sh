# The ROCm device library's own LDS.
fetch() { debian rocm-device-libs; }

cl ockl-collectives collectives.cl -cl-std=CL2.0
cl ockl-collectives-O0 collectives.cl -cl-std=CL2.0 -O0
