"""What kernels say about the groups that they are launched with."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from ldslower.amdgpu.target import Machine, Shape, features_of, shape_for
from ldslower.amdgpu.workitems import Sizes
from ldslower.errors import LowerError
from ldslower.ir.entities import Function

Launches = tuple[tuple[str, tuple[int, int, int]], ...]
"""Kernels by name, each with the sizes of its work-group."""

_NARROWEST_WAVE = 32


@dataclass(frozen=True)
class Launch:
    """What holds for every kernel from which a function is reached."""

    sizes: Sizes
    is_hsa: bool
    has_whole_groups: bool
    """If not, the last group in each dimension may be smaller than the size it was launched with."""
    most_items: int
    wave: int | None = None
    """None when the processor is only a guess."""
    sure_lanes: int = 1
    """How many lanes even the shortest wave has. They are its first ones."""

    @property
    def knows_group_size(self) -> bool:
        return self.is_hsa or self.sizes is not None


def has_whole_groups(kernel: Function, is_hsa: bool) -> bool:
    """Only HSA can launch a grid that is not a multiple of the group."""
    return not is_hsa or kernel.attributes.get("uniform-work-group-size") in ("true", "")


def _fixed_items(kernel: Function, shape: Shape, is_hsa: bool) -> int | None:
    """The number of work-items in a group, if it is the same for every group."""
    bounded = shape.most_items if shape.fewest_items == shape.most_items else None
    if has_whole_groups(kernel, is_hsa):
        return math.prod(shape.sizes) if shape.sizes else bounded
    # A least flat size is trusted, except in OpenCL, where clang writes it even if the last group may be smaller.
    return None if kernel.is_opencl_kernel or "uniform-work-group-size" in kernel.attributes else bounded


def known_wave_size(function: Function, machine: Machine) -> int | None:
    attributes = function.attributes
    features = features_of(machine, attributes)
    if machine.is_guess and not attributes.get("target-cpu"):
        return next((wave for wave in (64, 32) if features.get(f"wavefrontsize{wave}")), None)
    shape = shape_for(machine, attributes, [])
    return shape.wave if shape.processor.is_known else None


def launch_of(function: Function, kernels: Sequence[Function], machine: Machine) -> Launch:
    is_hsa = machine.system == "amdhsa"
    shapes = [shape_for(machine, kernel.attributes, kernel.required_sizes) for kernel in kernels]
    waves = {known_wave_size(each, machine) for each in (function, *kernels)}
    wave = waves.pop() if len(waves) == 1 else None
    lanes = wave or _NARROWEST_WAVE
    items = [_fixed_items(kernel, shape, is_hsa) or 1 for kernel, shape in zip(kernels, shapes, strict=True)]
    return Launch(
        sizes=shapes[0].sizes if len({shape.sizes for shape in shapes}) == 1 else None,
        is_hsa=is_hsa,
        has_whole_groups=all(has_whole_groups(kernel, is_hsa) for kernel in kernels),
        most_items=max(math.prod(shape.sizes) if shape.sizes else shape.most_items for shape in shapes),
        wave=wave,
        sure_lanes=min(count % lanes or lanes for count in items),
    )


def signature_of(kernel: Function, machine: Machine) -> str:
    """What the kernel says about the size of its groups, as text that changes when any of that does."""
    shape = shape_for(machine, kernel.attributes, kernel.required_sizes)
    sizes = _spelled(shape.sizes) if shape.sizes else "any"
    grid = "whole" if has_whole_groups(kernel, machine.system == "amdhsa") else "ragged"
    return f"{shape.fewest_items},{shape.most_items},{sizes},{grid}"


def check_launch(kernel: str, shape: Shape, sizes: tuple[int, int, int]) -> None:
    """Refuses a launch that the kernel's own attributes rule out."""
    if shape.sizes not in (None, sizes):
        own = f"requires {_spelled(shape.sizes or sizes)}"
    elif not shape.fewest_items <= math.prod(sizes) <= shape.most_items:
        own = f"allows {shape.fewest_items} to {shape.most_items} work-items"
    else:
        return
    raise LowerError(f"--launch gives kernel @{kernel} a work-group of {_spelled(sizes)}, but the kernel {own}")


def _spelled(sizes: tuple[int, int, int]) -> str:
    return "x".join(map(str, sizes))
