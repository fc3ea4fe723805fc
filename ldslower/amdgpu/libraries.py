"""The functions that device libraries supply, and that are known to have no LDS of their own.

The names are those that ROCm's `ocml`, `ockl`, `opencl` and `hip` bitcode and the C and C++ runtimes define. Left out
are the work-group collectives and the pipes, which use the libraries' `__scratch_lds`, and OpenMP's device runtime.
"""

import re

from ldslower.ir.lexer import words

HIP_MARK = "__hip_cuid_"
"""clang gives each HIP module a global whose name starts so."""

_PLAIN_NAME = re.compile(
    r"__(?:ocml|oclc|ockl(?!_wg)|printf|hip|assert|cxa|llvm|atomic|to)_\w+|__assertfail|__translate_sampler_\w+"
    r"|printf|vprintf|malloc|free|abort|memcpy|memmove|memset|rpc_\w+|_Z(?:nw|na|dl|da)\w+"
)
_MANGLED = re.compile(r"_Z(\d{1,2})(\w+)")
_OPENCL_FAMILY = re.compile(
    r"convert_(?:u?(?:char|short|int|long)|half|float|double)\w*|v(?:load|store)(?:\d+|a?_half\w*)"
    r"|(?:native|half)_(?:cos|divide|exp\d*|log\d*|powr|recip|r?sqrt|sin|tan)|fast_(?:distance|length|normalize)"
    r"|(?:read|write)_image(?:f|i|ui|h)|sub_group_\w+|amd_\w+|async_work_group_(?:strided_)?copy"
    r"|atom(?:ic)?_(?:add|sub|xchg|inc|dec|cmpxchg|min|max|and|or|xor|init|work_item_fence"
    r"|(?:load|store|exchange|compare_exchange|fetch|flag)\w*)"
    r"|get_(?:(?:global|local|group|enqueued|num|sub_group|max_sub_group|image)_\w+|work_dim|fence)"
)
_OPENCL_FUNCTIONS = words(
    "abs abs_diff acos acosh acospi add_sat all any asin asinh asinpi atan atan2 atan2pi atanh atanpi barrier "
    "bitselect cbrt ceil clamp clz copysign cos cosh cospi cross ctz degrees distance dot erf erfc exp exp10 exp2 "
    "expm1 fabs fdim floor fma fmax fmin fmod fract frexp hadd hypot ilogb isequal isfinite isgreater isgreaterequal "
    "isinf isless islessequal islessgreater isnan isnormal isnotequal isordered isunordered ldexp length lgamma "
    "lgamma_r log log10 log1p log2 logb mad mad24 mad_hi mad_sat max maxmag mem_fence min minmag mix modf mul24 "
    "mul_hi nan nextafter normalize popcount pow pown powr prefetch radians read_mem_fence remainder remquo rhadd "
    "rint rootn rotate round rsqrt select shuffle shuffle2 sign signbit sin sincos sinh sinpi smoothstep sqrt step "
    "sub_sat tan tanh tanpi tgamma trunc upsample wait_group_events work_group_barrier write_mem_fence"
)


def is_library_function_without_lds(name: str, is_hip: bool = False) -> bool:
    """OpenCL's builtins are mangled as C++ functions are. In HIP, a `shuffle` or a `dot` is the user's own."""
    if mangled := _MANGLED.fullmatch(name):
        builtin = mangled[2][: int(mangled[1])]
        return not is_hip and (builtin in _OPENCL_FUNCTIONS or bool(_OPENCL_FAMILY.fullmatch(builtin)))
    return bool(_PLAIN_NAME.fullmatch(name))
