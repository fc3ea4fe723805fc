"""Tells from a function's name alone whether calls to it may be shared out."""

import re

from ldslower.amdgpu.intrinsics import stem_of

_KINDS = {
    "ldslower.copy": "copy",
    "ldslower.scatter": "scatter",
    "ldslower.gather": "gather",
    "llvm.memcpy": "memcpy",
    "llvm.memcpy.inline": "memcpy",
    "llvm.memset": "memset",
    "llvm.memset.inline": "memset",
    "llvm.masked.scatter": "scatter",
    "llvm.masked.gather": "gather",
}
# A flat pointer may point into LDS.
_MAY_TOUCH_LDS = re.compile(r"\.p[03](?!\d)|^[^\d]*$")


def kind_of(name: str | None) -> str:
    """One of copy, memcpy, memset, scatter and gather, or else empty."""
    return _KINDS.get(stem_of(name), "")


def is_marker(name: str | None) -> bool:
    return bool(kind_of(name)) and stem_of(name).startswith("ldslower.")


def is_candidate(name: str) -> bool:
    kind = kind_of(name)
    return bool(_MAY_TOUCH_LDS.search(name)) if kind in ("memcpy", "memset") else bool(kind)
