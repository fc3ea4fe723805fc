"""IR types, with the sizes and alignments that amdgcn gives them.

llc replaces a module's data layout with the target's, so there is only one layout to know. It is computed here,
and tested against llvmlite, because LLVM's parser ends the process on some input and cannot read newer IR.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Literal

FLAT, GLOBAL, LDS, CONSTANT, PRIVATE = 0, 1, 3, 4, 5
PLAIN_SPACES = FLAT, GLOBAL, LDS, CONSTANT, PRIVATE
"""The spaces in which accesses may be split or joined. Buffers are not, as they check each access as a whole."""

DATA_LAYOUT = (
    "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48"
    "-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
    "-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
)
_POINTER_BITS = {2: 32, 3: 32, 5: 32, 6: 32, 7: 160, 8: 128, 9: 192}
FLOAT_BITS = {"half": 16, "bfloat": 16, "float": 32, "double": 64, "x86_fp80": 80, "fp128": 128, "ppc_fp128": 128}
BARRIER_BYTES = 16

TypeKind = Literal["integer", "float", "pointer", "vector", "array", "struct", "barrier", "other"]


@dataclass(frozen=True, slots=True)
class Type:
    """Types are equal when they are spelled alike."""

    spelling: str
    kind: TypeKind = field(default="other", compare=False)
    bits: int = field(default=0, compare=False)
    """The width of a scalar or a vector."""
    size: int = field(default=0, compare=False)
    """The bytes from one array element of this type to the next."""
    align: int = field(default=1, compare=False)
    count: int = field(default=0, compare=False)
    elements: tuple["Type", ...] = field(default=(), compare=False, repr=False)
    offsets: tuple[int, ...] = field(default=(), compare=False, repr=False)
    space: int | None = field(default=None, compare=False)
    """The address space of a pointer, or of a vector of them."""
    sized: bool = field(default=True, compare=False)

    @property
    def store_size(self) -> int:
        return (self.bits + 7) // 8 if self.bits else self.size

    @property
    def preferred_align(self) -> int:
        """What LLVM gives an object of this type that states no alignment. It prefers 8 for any struct."""
        if self.kind == "array":
            return self.elements[0].preferred_align
        return max(self.align, 8) if self.kind == "struct" else self.align

    @property
    def is_named_barrier(self) -> bool:
        inner = self
        while inner.kind in ("array", "struct") and inner.elements:
            inner = inner.elements[0]
        return inner.kind == "barrier"

    def __str__(self) -> str:
        return self.spelling


def has_lds_pointers(layout: str) -> bool:
    """Does a data layout give LDS pointers 32 bits? The one that LLVM prints for bitcode without a layout does not."""
    return "p3:32:" in layout


def round_up(value: int, multiple: int) -> int:
    return -(-value // multiple) * multiple


def _natural(bits: int, most_align: int = 1 << 32) -> tuple[int, int]:
    stored = (bits + 7) // 8
    align = min(1 << max(stored - 1, 0).bit_length(), most_align)
    return round_up(stored, align), align


@cache
def integer(bits: int, letter: str = "i") -> Type:
    return Type(f"{letter}{bits}", "integer", bits, *_natural(bits, 8))


@cache
def floating(name: str) -> Type:
    return Type(name, "float", FLOAT_BITS[name], *_natural(FLOAT_BITS[name]))


@cache
def pointer(space: int = FLAT) -> Type:
    bits = _POINTER_BITS.get(space, 64)
    return Type(f"ptr addrspace({space})" if space else "ptr", "pointer", bits, *_natural(bits), space=space)


def vector(count: int, element: Type) -> Type:
    bits = count * element.bits
    return Type(f"<{count} x {element}>", "vector", bits, *_natural(bits), count, (element,), space=element.space)


def array(count: int, element: Type) -> Type:
    size = count * element.size
    return Type(f"[{count} x {element}]", "array", 0, size, element.align, count, (element,), sized=element.sized)


def struct(fields: Sequence[Type], packed: bool = False, name: str = "") -> Type:
    offsets, end, align = [], 0, 1
    for member in fields:
        if not packed:
            end, align = round_up(end, member.align), max(align, member.align)
        offsets.append(end)
        end += member.size
    if not name:
        name = "{ " + ", ".join(member.spelling for member in fields) + " }"
        name = f"<{name}>" if packed else name
    sized = all(member.sized for member in fields)
    return Type(name, "struct", 0, round_up(end, align), align, len(fields), tuple(fields), tuple(offsets), sized=sized)


def unsized(spelling: str) -> Type:
    return Type(spelling, sized=False)


def named_barrier(spelling: str) -> Type:
    return Type(spelling, "barrier", 0, BARRIER_BYTES, BARRIER_BYTES)


VOID, METADATA, UNKNOWN = unsized("void"), unsized("metadata"), unsized("?")
I1, I8, I32, I64 = (integer(bits) for bits in (1, 8, 32, 64))
