# The project of docs/walk-through.md. It builds without ROCm, so its source is given to clang++ as C++, with `-x hip`.
cmake_minimum_required(VERSION 3.21)
project(smooth CXX)

add_library(smooth STATIC smooth.hip)
set_source_files_properties(smooth.hip PROPERTIES LANGUAGE CXX)
target_compile_options(smooth PRIVATE -xhip --offload-arch=gfx90a -nogpuinc -nogpulib -O2)
