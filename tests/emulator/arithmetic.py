"""What the vector instructions compute within each lane, as functions of NumPy arrays.

Floating point is NumPy's. The approximate instructions, such as `v_rcp_f32`, are therefore more exact than on a GPU.
"""

import operator
from typing import NamedTuple

import numpy as np

from .bits import LANES, LOW_32
from .operands import bits_of


class Operation(NamedTuple):
    compute: object
    result: str
    sources: list  # the type of each; there may be more types than sources


OPERATIONS = {}
"""By opcode, without `v_` and the encoding's suffix."""


def _define(names, compute, types=None):
    """Without `types`, the result and the sources have the type with which the name ends."""
    for name in names.split():
        result, *sources = types.split() if types else [name.rsplit("_", 1)[1]] * 4
        OPERATIONS[name] = Operation(compute, result, sources)


def _same(a):
    return a


def _wide(a):
    return a.astype(np.int64 if a.dtype.kind == "i" else np.uint64)


def _joined(high, low):
    return _wide(high) << 32 | low


def _ones(count):
    return (np.uint32(1) << (count & 31)) - 1


def _population(a):
    return np.bitwise_count(a).astype(np.uint32)


def _leading_zeros(a):
    return np.where(a == 0, -1, 32 - np.frexp(a.astype(np.float64))[1])


def _reversed_bits(a):
    return np.packbits(np.unpackbits(a.byteswap().view(np.uint8)), bitorder="little").view(np.uint32)


def _signed_field(a, start, width):
    unused = 64 - _wide(width & 31)
    return np.where(width & 31 == 0, 0, _wide(a >> (start & 31)) << unused >> unused)


def _permuted_bytes(high, low, selectors):
    both, result = _joined(high, low), np.zeros(64, np.uint64)
    for shift in range(0, 32, 8):
        selector = _wide(selectors >> shift & 255)
        byte = both >> (selector & 7) * 8 & 255
        sign = (both >> (selector & 3) * 16 + 15 & 1) * 255
        result |= np.select([selector < 8, selector < 12, selector == 12], [byte, sign, byte * 0], 255) << shift
    return result


def _multiply_add(a, b, c):
    return a * b + c


def _fused_multiply_add(a, b, c):
    return a.astype(np.longdouble if a.dtype == np.float64 else np.float64) * b + c


def _high_product(a, b):
    return _wide(a) * b >> 32


def _truncation(lowest, highest):
    return lambda a: np.clip(np.nan_to_num(a.astype(np.float64)), lowest, highest).astype(np.int64)


_define("mov_b32 mov_b64 accvgpr_read_b32 accvgpr_write_b32 accvgpr_mov_b32", _same)

_define("add_u32 add_i32 add_u16 add_i16 add_f16 add_f32 add_f64", operator.add)
_define("sub_u32 sub_i32 sub_u16 sub_i16 sub_f16 sub_f32", operator.sub)
_define("subrev_u32 subrev_u16 subrev_f16 subrev_f32", lambda a, b: b - a)
_define("add3_u32", lambda a, b, c: a + b + c)
_define("sad_u32", lambda a, b, c: np.maximum(a, b) - np.minimum(a, b) + c)
_define("mul_lo_u32 mul_lo_u16 mul_f16 mul_f32 mul_f64", operator.mul)
_define("mul_hi_u32 mul_hi_i32", _high_product)
_define("mad_u16 mad_i16 mad_legacy_u16 mad_legacy_i16 mad_f32 mac_f32 madak_f32 madmk_f32", _multiply_add)
for _sign in "ui":
    _types = f"{_sign}32 {_sign}24 {_sign}24 {_sign}32"
    _define(f"mul_{_sign}32_{_sign}24", operator.mul, _types)
    _define(f"mul_hi_{_sign}32_{_sign}24", _high_product, _types)
    _define(f"mad_{_sign}32_{_sign}24", _multiply_add, _types)
_define("fma_f16 fma_f32 fma_f64 fmac_f32 fmac_f64 fmaak_f32 fmamk_f32", _fused_multiply_add)

# llc divides with a long sequence. Its last step gets both operands, so the emulator divides there.
_define("div_fmas_f32 div_fmas_f64", _fused_multiply_add)
_define("div_fixup_f16 div_fixup_f32 div_fixup_f64", lambda quotient, divisor, dividend: dividend / divisor)

_define("not_b32", operator.invert)
_define("and_b32", operator.and_)
_define("or_b32", operator.or_)
_define("xor_b32", operator.xor)
_define("xnor_b32", lambda a, b: ~(a ^ b))
_define("or3_b32", lambda a, b, c: a | b | c)
_define("and_or_b32", lambda a, b, c: a & b | c)
_define("xad_u32", lambda a, b, c: (a ^ b) + c)
_define("bfi_b32", lambda a, b, c: a & b | ~a & c)

_define("lshlrev_b16", lambda a, b: b << (a & 15))
_define("lshlrev_b32", lambda a, b: b << (a & 31))
_define("lshlrev_b64", lambda a, b: b << (a & 63), "b64 u32 b64")
_define("lshrrev_b16 ashrrev_i16", lambda a, b: b >> (a & 15))
_define("lshrrev_b32 ashrrev_i32", lambda a, b: b >> (a & 31))
_define("lshrrev_b64", lambda a, b: b >> (a & 63), "b64 u32 b64")
_define("ashrrev_i64", lambda a, b: b >> (a & 63), "i64 i32 i64")
_define("lshl_add_u32", lambda a, b, c: (a << (b & 31)) + c)
_define("lshl_add_u64", lambda a, b, c: (a << (b & 7)) + c, "u64 u64 u32 u64")
_define("add_lshl_u32", lambda a, b, c: a + b << (c & 31))
_define("lshl_or_b32", lambda a, b, c: a << (b & 31) | c)
_define("alignbit_b32", lambda a, b, c: _joined(a, b) >> (c & 31))
_define("alignbyte_b32", lambda a, b, c: _joined(a, b) >> (c & 3) * 8)

_define("bfe_u32", lambda a, start, width: a >> (start & 31) & _ones(width))
_define("bfe_i32", _signed_field)
_define("bfm_b32", lambda width, start: _ones(width) << (start & 31))
_define("bfrev_b32", _reversed_bits)
_define("perm_b32", _permuted_bytes)
_define("bcnt_u32_b32", lambda a, b: _population(a) + b)
_define("ffbh_u32", _leading_zeros)
_define("ffbh_i32", lambda a: _leading_zeros(np.maximum(a, ~a)))
_define("ffbl_b32", lambda a: np.where(a == 0, LOW_32, _population((a & -a) - 1)))
_LOWER_LANES = (1 << LANES.astype(np.uint64)) - 1
_define("mbcnt_lo_u32_b32", lambda a, b: _population(a & _LOWER_LANES) + b)
_define("mbcnt_hi_u32_b32", lambda a, b: _population(a & _LOWER_LANES >> 32) + b)

for _type in ("u16", "i16", "f16", "u32", "i32", "f32", "f64"):
    _define(f"min_{_type}", np.fmin)
    _define(f"max_{_type}", np.fmax)
    _define(f"min3_{_type}", lambda a, b, c: np.fmin(np.fmin(a, b), c))
    _define(f"max3_{_type}", lambda a, b, c: np.fmax(np.fmax(a, b), c))
    _define(f"med3_{_type}", lambda a, b, c: np.fmax(np.fmin(a, b), np.fmin(np.fmax(a, b), c)))

for _type in ("f16", "f32", "f64"):
    _define(f"rcp_{_type} rcp_iflag_{_type}", lambda a: 1 / a)
    _define(f"sqrt_{_type}", np.sqrt)
    _define(f"rsq_{_type}", lambda a: 1 / np.sqrt(a))
    _define(f"exp_{_type}", np.exp2)
    _define(f"log_{_type}", np.log2)
    _define(f"rndne_{_type}", np.rint)
    _define(f"trunc_{_type}", np.trunc)
    _define(f"floor_{_type}", np.floor)
    _define(f"ceil_{_type}", np.ceil)
    _define(f"fract_{_type}", lambda a: a - np.floor(a))
    _define(f"frexp_mant_{_type}", lambda a: np.frexp(a)[0])
    _define(f"frexp_exp_i32_{_type}", lambda a: np.frexp(a)[1], f"i32 {_type}")
    _define(f"ldexp_{_type}", np.ldexp, f"{_type} {_type} i32")
    _define(f"cvt_i32_{_type}", _truncation(-(2**31), 2**31 - 1), f"i32 {_type}")
    _define(f"cvt_u32_{_type}", _truncation(0, LOW_32), f"u32 {_type}")
    for _source in ("i16", "u16", "i32", "u32", "f16", "f32", "f64"):
        _define(f"cvt_{_type}_{_source}", _same, f"{_type} {_source}")
for _byte in range(4):
    _define(f"cvt_f32_ubyte{_byte}", lambda a, byte=_byte: a >> 8 * byte & 255, "f32 u32")
_define("pack_b32_f16", lambda a, b: bits_of(a, "f16") | bits_of(b, "f16") << 16, "b32 f16 f16")


def _is_in_class(a, classes):
    """The bits stand for two kinds of NaN, and then run from negative to positive infinity."""
    rank = np.select([np.isinf(a), a == 0, abs(a) < np.finfo(a.dtype).tiny], [3, 0, 1], 2)
    return classes >> np.select([np.isnan(a), np.signbit(a)], [1, 5 - rank], 6 + rank) & 1 > 0


COMPARISONS = {name: getattr(operator, name) for name in ("eq", "lt", "le", "gt", "ge")}
COMPARISONS["lg"] = lambda a, b: (a < b) | (a > b)
COMPARISONS |= {f"n{name}": lambda a, b, holds=holds: ~holds(a, b) for name, holds in COMPARISONS.items()}
COMPARISONS |= {
    "ne": operator.ne,
    "o": lambda a, b: ~(np.isnan(a) | np.isnan(b)),
    "u": lambda a, b: np.isnan(a) | np.isnan(b),
    "class": _is_in_class,
}
