# A HIP library that builds without ROCm, and knows nothing of ldslower. See docs/builds.md.
# CMake's own HIP language needs ROCm, so the sources are given to clang++ as C++, with `-x hip`.
cmake_minimum_required(VERSION 3.21)
project(filters CXX)

set(HIPFLAGS "--offload-arch=gfx90a" CACHE STRING "Flags for both compiling and linking")
separate_arguments(hip_flags UNIX_COMMAND "${HIPFLAGS}")
add_compile_options(-xhip -nogpuinc -nogpulib -O2 -Wall -Werror ${hip_flags})
add_link_options(--hip-link -no-hip-rt -O2 -Werror ${hip_flags})
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set_source_files_properties(filters/kernels.hip statistics/kernels.hip PROPERTIES LANGUAGE CXX)

add_library(statistics STATIC statistics/kernels.hip)
add_library(filters SHARED filters/kernels.hip)
target_link_libraries(filters PRIVATE statistics)
target_link_options(filters PRIVATE "SHELL:-u launch_total")
