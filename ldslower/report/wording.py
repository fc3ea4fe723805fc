"""The sentences that the text and the page share."""

from collections.abc import Iterator, Mapping

from ldslower.formats.report import Attained, Banks, KernelReport, Races
from ldslower.ir.labels import abbreviated
from ldslower.ir.names import demangled
from ldslower.simulate.launch import spelled
from ldslower.toolchain.assembly import Figures

FIGURES = {
    "lds": ("LDS", 0),
    "scratch": ("Scratch", -1),
    "occupancy": ("Occupancy", 1),
    "vgprs": ("VGPRs", 0),
    "sgprs": ("SGPRs", 0),
    "code_size": ("Code", 0),
}
"""llc's figures, each with its heading and the sign of a welcome change. Most matter only through the others."""

_VERBS = {"read": "read of", "write": "write to", "update": "atomic update of"}
_DEPENDENCE = {
    "ids": "",
    "samples": " Its address depends on arguments, which were made up.",
    "data": " Its address depends on loaded data, which was taken to be random.",
}


def limits(kernel: KernelReport, attained: Attained) -> str:
    """As in `LDS and 168 VGPRs`; empty at the processor's maximum."""
    figures = kernel.llc_output or Figures(None, None, None)
    names = {
        "lds": "LDS",
        "vgprs": f"{figures.vgprs} VGPRs",
        "sgprs": f"{figures.sgprs} SGPRs",
        "group-size": "group size",
        "waves-per-eu": "waves-per-eu",
    }
    return " and ".join(names[limit] for limit in attained.limited_by)


def is_upper_bound(kernel: KernelReport) -> bool:
    """Might registers or dynamic LDS, which are not known, lower its occupancy?"""
    is_counted = kernel.attained is not None and kernel.attained.counts_registers and kernel.dynamic_size is not None
    return not is_counted and not kernel.over_limit


def occupancy(kernel: KernelReport) -> Iterator[str]:
    """What the kernel attains, what holds it there, and what would help."""
    attained = kernel.attained
    if kernel.over_limit:
        yield f"It is {kernel.over_limit} bytes over the limit of {kernel.limit}."
    elif attained is None:
        yield f"Occupancy on {kernel.processor} is not known."
    else:
        yield f"In groups of {attained.work_items} work-items, {_standing(kernel, attained)}"
        if attained.next_step and (promoted := _promoted_bytes(kernel)):
            yield f"Promoted allocas take {promoted} bytes of the frame (see --no-promote)."
        yield from _doubts(kernel, attained)


def _promoted_bytes(kernel: KernelReport) -> int:
    """The bytes from the first slice to the end of the last. Slices interleave and overlap, so a sum would be wrong."""
    slices = [one for one in kernel.variables if one.stride]
    end = max((one.address + one.stride * (kernel.work_items - 1) + one.size for one in slices), default=0)
    return end - min((one.address for one in slices), default=0)


def _standing(kernel: KernelReport, attained: Attained) -> str:
    figure = f"occupancy is {'at most ' * is_upper_bound(kernel)}{attained.occupancy}"
    if not attained.limited_by:
        return f"{figure}, which is the processor's maximum."
    sentence = f"{figure}, limited by {limits(kernel, attained)}"
    if step := attained.next_step:
        return f"{sentence}; {step.bytes_to_free} bytes must go to reach {step.occupancy}."
    if kernel.dynamic_size is None or not kernel.size + kernel.dynamic_size:
        return f"{sentence}."
    return f"{sentence}; less LDS {'alone ' * ('lds' in attained.limited_by)}would not raise it."


def _doubts(kernel: KernelReport, attained: Attained) -> Iterator[str]:
    smaller = kernel.attained_if_smaller
    if smaller and (smaller.occupancy, smaller.next_step) != (attained.occupancy, attained.next_step):
        yield f"In groups of {smaller.work_items}, {_standing(kernel, smaller)}"
    held_by = {*attained.limited_by, *(smaller.limited_by if smaller else ())}
    if not kernel.is_launch_known and held_by & {"lds", "group-size"}:
        yield "The kernel gives only an upper bound for its groups (see --launch)."
    if kernel.dynamic_size is None:
        yield "The launch adds an unknown amount of LDS (see --dynamic-lds)."
    if not attained.counts_registers:
        yield "Its registers are not known, so they are not counted."


def launch_bounds(kernel: KernelReport) -> str:
    """What a tighter bound would gain or lose. Empty if it would change neither LDS, scratch nor occupancy."""
    if kernel.if_bounded is None or kernel.llc_output is None:
        return ""
    items, now, then = kernel.if_bounded.work_items, kernel.llc_output, kernel.if_bounded.llc_output
    figures = (
        ("LDS", now.lds, then.lds, " bytes"),
        ("scratch", now.scratch, then.scratch, " bytes"),
        ("occupancy", now.occupancy, then.occupancy, ""),
    )
    changes = [
        f"{name} from {old} to {new}{unit}" for name, old, new, unit in figures if None not in (old, new) and old != new
    ]
    return (
        f"It allows {kernel.work_items} work-items, but its launches have at most {items}. By llc's figures, "
        f"__launch_bounds__({items}) would take {' and '.join(changes)}."
    ) * bool(changes)


def layout(kernel: KernelReport) -> str:
    if kernel.departure:
        return f"It departs from LLVM's layout because {kernel.departure}."
    if kernel.size and not kernel.variables:
        return "LLVM's own pass lays it out, so no addresses are known."
    return "It keeps the layout that llc alone would give it."


def banks(found: Banks, variables: Mapping[str, str]) -> Iterator[str]:
    """`variables` has the labels of the kernel's variables, by name."""
    if not found.ideal_cycles:
        if found.coverage < 1:
            yield "None of its LDS accesses could be evaluated for bank conflicts."
        return
    group = "x".join(map(str, found.group)).removesuffix("x1").removesuffix("x1")
    cost = f"{found.cycles} LDS cycles where {found.ideal_cycles} would do" if found.worst else "no bank conflicts"
    yield f"{'A guessed' if found.is_group_guessed else 'A'} group of {group} has {cost}."
    if found.coverage < 1:
        yield f"That covers {int(100 * found.coverage)}% of its accesses."
    if worst := found.worst:
        variable = variables.get(worst.variable) or abbreviated(demangled(worst.variable))
        yield (
            f"The worst is the {worst.size}-byte {_VERBS[worst.kind]} '{variable}' at {worst.position}, "
            f"a {worst.ways}-way conflict. That line spends {worst.cycles / found.cycles:.0%} of the cycles on it."
            f"{_DEPENDENCE[worst.depends_on]}"
        )


def relayout(kernel: KernelReport, variables: Mapping[str, str]) -> Iterator[str]:
    """What `--relayout` did. `variables` is as for `banks`."""
    if (found := kernel.relayout) is None:
        return
    if found.cycles_after != found.cycles_before:
        yield f"--relayout took it from {found.cycles_before} LDS cycles to {found.cycles_after}."
    for one in found.variables:
        label = variables.get(one.subject) or abbreviated(demangled(one.subject))
        yield f"'{label}' is {'remapped' if one.done else 'not remapped'}: {one.reason}."


def races(found: Races) -> list[str]:
    """The verdict, and then each finding."""
    groups = " and ".join(map(spelled, found.groups))
    verdict = {
        "proved": f"It is proved free of LDS races in work-groups of {groups}.",
        "found": "It has a race in LDS.",
        "undecided": f"Whether it has a race in LDS is undecided: {found.reason}.",
    }[found.verdict]
    findings = (
        f"{one.position}: {'error' if one.is_error else 'warning'}: {one.message} [{one.rule}]"
        for one in found.findings
    )
    return [verdict, *findings]
