"""The intrinsics that start a copy between memory and LDS, and what ends such a copy.

LLVM 22 lacks the `async` forms of gfx9 and their marks, so `intrinsics` has no rows for them and the lowering assumes
the worst of them. They are described on LLVM's page AMDGPUAsyncOperations.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from ldslower.amdgpu.counters import Counter
from ldslower.amdgpu.intrinsics import intrinsic_named

MARK, WAIT_FOR_MARKS = "llvm.amdgcn.asyncmark", "llvm.amdgcn.wait.asyncmark"

_OF_A_WAVE = re.compile(
    r"llvm\.amdgcn\.(?:load\.async\.to|(?:global|(?:raw|struct)(?:\.ptr)?\.buffer)\.load\.async)\.lds\b"
)
_OF_A_LANE = re.compile(
    r"llvm\.amdgcn\.(?:(?:global|cluster)\.load\.async\.to|global\.store\.async\.(from))\.lds\.b(\d+)"
)


class CopyForm(NamedTuple):
    """The second operand of every such intrinsic is the LDS address."""

    counter: Counter
    is_tracked: bool = False
    """Does llc add waits for it?"""
    lane_bytes: int | None = None
    """On gfx1250 each lane has its own address and moves so many bytes, and the third operand is an offset.

    Elsewhere the wave has one address, the third operand is the size, and the last but one is the offset.
    """
    reads_lds: bool = False


@lru_cache(maxsize=1 << 12)
def copy_form(name: str | None) -> CopyForm | None:
    if found := _OF_A_LANE.fullmatch(name or ""):
        return CopyForm("asynccnt", lane_bytes=int(found[2]) // 8, reads_lds=bool(found[1]))
    if _OF_A_WAVE.match(name or ""):
        return CopyForm("vmcnt")
    intrinsic = intrinsic_named(name)
    return CopyForm("vmcnt", is_tracked=True) if intrinsic and intrinsic.fills_lds else None
