"""What is known of the hardware and of LLVM's AMDGPU backend, apart from any one module."""
