"""Tells from a function's name alone whether calls to it may be shared out."""

import re

DYNAMIC_BASE = "ldslower.dynamic_shared_memory"

_MARKER = re.compile(r'"?ldslower\.(copy|scatter|gather)(?:\.|"?$)')
_STANDARD = re.compile(r"llvm\.(?:(memcpy|memset)(?:\.inline)?(?:\.p\d|$)|masked\.(scatter|gather)\b)")
# A flat pointer may point into LDS.
_MAY_TOUCH_LDS = re.compile(r"\.p[03](?!\d)|^[^\d]*$")


def kind_of(name: str | None) -> str:
    """One of copy, memcpy, memset, scatter and gather, or else empty."""
    found = _MARKER.match(name or "") or _STANDARD.match(name or "")
    return found[found.lastindex or 0] if found else ""


def is_marker(name: str | None) -> bool:
    return _MARKER.match(name or "") is not None


def is_candidate(name: str) -> bool:
    kind = kind_of(name)
    return bool(_MAY_TOUCH_LDS.search(name)) if kind in ("memcpy", "memset") else bool(kind)
