"""Joins the launches that a program makes with what the options and a kernel's attributes say. It imports no NumPy."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ldslower.amdgpu.patterns import setting_for
from ldslower.amdgpu.target import Shape
from ldslower.errors import LowerError
from ldslower.ir.names import demangled
from ldslower.options import Options
from ldslower.simulate.launch import Launch, Sizes, spelled

_MOST_OF_A_SHAPE = 4
"""Each launch is a simulation, and an unrolled loop can make dozens that differ only in a counter."""


def check_promises(launches: Mapping[str, Sequence[Launch]], options: Options) -> None:
    """`--launch` fixes the group in the code, so a program that launches another would compute wrong results."""
    for kernel, found in launches.items():
        promised = setting_for(kernel, options.launches)
        for launch in found if promised else ():
            if promised and launch.group and launch.group != promised:
                raise LowerError(
                    f"--launch gives {demangled(kernel)} a work-group of {spelled(promised)}, but "
                    f"{launch.site or 'the program'} launches it with {spelled(launch.group)}"
                )


def assumed_groups(kernel: str, options: Options) -> list[Sizes]:
    """All the shapes that `--assume-launch` has for the last pattern that matches."""
    chosen = setting_for(kernel, ((pattern, pattern) for pattern, _ in options.assumed_launches))
    return [sizes for pattern, sizes in options.assumed_launches if pattern == chosen]


def completed(found: Sequence[Launch], required: Launch, assumed: Sequence[Sizes], shape: Shape) -> list[Launch]:
    """There is at least one. `required` is what `--launch`, `--dynamic-lds` and the kernel's attributes say."""
    launches = list[Launch]()
    assumed = [sizes for sizes in assumed if _allows(shape, sizes)]
    for launch in found or [Launch()]:
        if launch.dynamic_bytes is None:
            launch = replace(launch, dynamic_bytes=required.dynamic_bytes)
        if launch.group and _allows(shape, launch.group):
            launches.append(launch)
        elif required.group or not assumed:
            launches.append(replace(launch, group=required.group, origin=required.origin))
        else:
            launches += (replace(launch, group=sizes, origin="option") for sizes in assumed)
    return _distinct(launches)


def _allows(shape: Shape, sizes: Sizes) -> bool:
    """Any other launch is refused by the runtime or has no defined result, so there is nothing to simulate."""
    return shape.sizes in (None, sizes) and shape.fewest_items <= math.prod(sizes) <= shape.most_items


def _distinct(launches: Sequence[Launch]) -> list[Launch]:
    """Of equal launches the first keeps its site."""
    shapes = defaultdict[object, dict[Launch, Launch]](dict)
    for launch in launches:
        shapes[launch.group, launch.dynamic_bytes].setdefault(replace(launch, site=None, origin=None), launch)
    alike = (list(found.values()) for found in shapes.values())
    return [launch for found in alike for launch in (found if len(found) <= _MOST_OF_A_SHAPE else [_merged(found)])]


def _merged(launches: Sequence[Launch]) -> Launch:
    """Keeps what launches of one shape agree on. An argument on which they differ has only some values."""
    first = launches[0]
    arguments = tuple(one for one in first.arguments if all(one in other.arguments for other in launches))
    limits = tuple(one for one in first.limits if all(one in other.limits for other in launches))
    differing = {one[0] for launch in launches for one in launch.arguments if one not in arguments}
    differing |= {one[0] for launch in launches for one in launch.limits if one not in limits}
    return replace(
        first,
        grid=first.grid if all(other.grid == first.grid for other in launches) else None,
        arguments=arguments,
        limits=limits,
        doubted=frozenset(differing).union(*(launch.doubted for launch in launches)),
    )
