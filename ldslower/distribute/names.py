"""Tells from a function's name alone whether calls to it may be shared out."""

import re

from ldslower.amdgpu import intrinsics

_KINDS = {
    **dict.fromkeys(intrinsics.COPY_MARKER, "copy"),
    **dict.fromkeys(intrinsics.MEMCPY, "memcpy"),
    **dict.fromkeys(intrinsics.MEMSET, "memset"),
    **dict.fromkeys(intrinsics.SCATTER, "scatter"),
    **dict.fromkeys(intrinsics.GATHER, "gather"),
}
# A flat pointer may point into LDS.
_MAY_TOUCH_LDS = re.compile(r"\.p[03](?!\d)|^[^\d]*$")


def kind_of(name: str | None) -> str:
    """One of copy, memcpy, memset, scatter and gather, or else empty."""
    return _KINDS.get(intrinsics.stem_of(name), "")


def is_marker(name: str | None) -> bool:
    return bool(kind_of(name)) and intrinsics.stem_of(name).startswith("ldslower.")


def is_candidate(name: str) -> bool:
    kind = kind_of(name)
    return bool(_MAY_TOUCH_LDS.search(name)) if kind in ("memcpy", "memset") else bool(kind)
