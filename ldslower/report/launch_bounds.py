"""Finds the kernels that are only launched with smaller groups than they allow, and writes in the tighter bound."""

import math
from collections.abc import Mapping

from ldslower.ir.editor import Editor
from ldslower.ir.module import Module
from ldslower.layout.plan.model import KernelPlan
from ldslower.options import Options
from ldslower.simulate.completing import assumed_groups, completed
from ldslower.simulate.launch import Launch


def tighter_bound(kernel: KernelPlan, options: Options) -> int | None:
    """Its largest group, if that of every launch is known and the kernel allows more."""
    found, shape = dict(options.found_launches).get(kernel.name, ()), kernel.shape
    launches = completed(found, Launch(), assumed_groups(kernel.name, options), shape)
    most = max(math.prod(launch.group) if launch.group else shape.most_items for launch in launches)
    return most if most < shape.most_items and shape.sizes is None else None


def with_bounds(text: str, bounds: Mapping[str, int]) -> str:
    """The module as if these kernels had `__launch_bounds__`, for which clang writes this attribute."""
    editor = Editor(Module(text))
    for name, items in bounds.items():
        attributes = editor.module.functions[name].header.attributes
        editor.change_attributes(attributes, add={"amdgpu-flat-work-group-size": f"1,{items}"})
    return editor.text()
