"""The plan: for each kernel a frame, and for each variable a place and a way to address it."""

from collections import Counter
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ldslower.amdgpu.target import Shape
from ldslower.decisions import Decision, Reason, Relayout
from ldslower.overlay.sharing import KeptApart
from ldslower.toolchain.assembly import Figures

if TYPE_CHECKING:
    from ldslower.formats.report import Addressing


@dataclass(frozen=True, slots=True)
class Placement:
    """Where one variable or promoted alloca lies in one kernel's frame."""

    name: str
    scope: str
    """Empty for an externally visible variable; otherwise a tag of its module."""
    address: int
    size: int
    align: int
    addressing: "Addressing"
    holder: str = ""
    """The struct that it lies in."""
    shares_with: tuple[str, ...] = ()
    stride: int = 0
    function: str = ""
    """Of a slice: the function whose alloca it is."""


@dataclass(frozen=True)
class KernelPlan:
    """One kernel's frame, and the reasons for it. Sizes and addresses are in bytes."""

    name: str
    module: str
    shape: Shape
    size: int
    """The frame, in bytes."""
    lower_bound: int
    """No packing of the kernel's variables, with the sharing that is proved safe, is smaller."""
    budget: int
    limit: int
    placements: tuple[Placement, ...]
    kernel_id: int | None = None
    uses_dynamic: bool = False
    """Does the launch add LDS, as dynamic LDS or through a pointer argument?"""
    dynamic_size: int = 0
    """How much, where the user said so."""
    is_exact: bool = True
    """False where llc may add to the frame: allocas left to it, or `constant` LDS."""
    inserted_barriers: tuple[int, ...] = ()
    """The instructions of the kernel, counted from 0, before which a barrier is added."""
    always_live: tuple[tuple[str, Reason], ...] = ()
    """The variables that share bytes with none, each with the reason."""
    kept_apart: KeptApart = field(default_factory=KeptApart)
    """Each pair of the other variables that may not share bytes, with the reason."""
    allocas: tuple[Decision, ...] = ()
    departure: str = ""
    """Why llc may make other code of it than of the input; empty if it has LLVM's own layout."""
    llc_input: Figures | None = None
    """llc's figures for the input, if it was asked: by `compare`, or because some kernel of the module departs."""
    llc_output: Figures | None = None
    """llc's figures for the lowered kernel, if the verification generated code."""
    relayout: Relayout | None = None
    """Set under `relayout`, if the kernel has conflicts that are worth mending."""

    @property
    def occupancy(self) -> int:
        """The waves per execution unit that LDS allows. Registers may allow fewer."""
        return self.shape.occupancy(self.size + self.dynamic_size)

    def describe(self) -> str:
        counts = Counter(placement.addressing for placement in self.placements)
        promoted = [placement for placement in self.placements if placement.addressing == "slice"]
        parts = [f"{self.size} bytes", f"budget {self.budget}"]
        if self.shape.processor.is_known:
            parts.append(f"occupancy up to {self.occupancy}")
        parts += [f"{count} {addressing}" for addressing, count in sorted(counts.items()) if addressing != "slice"]
        if sharing := sum(bool(placement.shares_with) for placement in self.placements):
            parts.append(f"{sharing} sharing bytes")
        if promoted:
            block = promoted[0].stride * self.shape.most_items
            parts.append(f"{block} bytes from promoting {' '.join(placement.name for placement in promoted)}")
        if relayout := self.relayout:
            parts.append(f"{relayout.cycles_after} LDS cycles where the input has {relayout.cycles_before}")
            parts += (
                f"{one.subject} {'is remapped' if one.done else 'stays'} ({one.reason})" for one in relayout.variables
            )
        return f"@{self.name}: {', '.join(parts)}"

    def why_apart(self, first: str, second: str) -> str:
        """Why two variables do not share bytes; empty if they do."""
        for name, reason in self.always_live:
            if name in (first, second):
                return f"@{name}: {reason}"
        for *pair, conflict in self.kept_apart:
            if {first, second} == set(pair):
                return str(conflict.reason)
        shares = any(second in placement.shares_with for placement in self.placements if placement.name == first)
        if shares:
            return ""
        if any(one.addressing == "fixed" for one in self.placements if one.name in (first, second)):
            return "a fixed address saves a table lookup, and costs this kernel no occupancy"
        return "sharing would not make the frame smaller"


@dataclass(frozen=True)
class Plan:
    """The frames of all kernels, and what became of each copy, scatter and gather."""

    kernels: tuple[KernelPlan, ...]
    lookups: int = 0
    """How many pairs of a function and a variable need a table lookup that this run adds."""
    distributed: tuple[Decision, ...] = ()
    is_left_to_llvm: bool = False
    """Were the modules left for LLVM's own pass? Then each kernel has llc's size, and no placements."""
