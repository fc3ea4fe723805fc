"""What the report of a Triton kernel says beyond that of any other."""

import re
from dataclasses import replace

from ldslower.formats.report import KernelReport, Report
from ldslower.formats.triton import Entry
from ldslower.formats.ttgir import ALL_BUFFERS, Names

_OWN_FIGURES = "registers and scratch are those of Triton's own assembly"
_BLOCK = "shared memory"
_NO_FIGURES = "registers and scratch are not known, since Triton's .amdgcn file is not beside the module"


def in_tritons_terms(report: Report, entry: Entry) -> Report:
    note = _OWN_FIGURES if any(kernel.llc_output for kernel in report.kernels) else _NO_FIGURES
    kernels = tuple(_with_block(_with_buffer(kernel, entry.names())) for kernel in report.kernels)
    modules = tuple(replace(module, compiler="Triton") for module in report.modules)
    return replace(report, notes=(*report.notes, note), modules=modules, kernels=kernels)


def _with_block(kernel: KernelReport) -> KernelReport:
    """The module's one variable holds all of Triton's buffers, and its symbol means nothing to the kernel's author."""
    named = (replace(one, demangled=_BLOCK) if one.name == ALL_BUFFERS else one for one in kernel.variables)
    return replace(kernel, variables=tuple(named))


def _with_buffer(kernel: KernelReport, names: Names) -> KernelReport:
    """Names the buffer of the worst access."""
    if not kernel.banks or not (worst := kernel.banks.worst) or worst.variable != ALL_BUFFERS:
        return kernel
    place = re.fullmatch(r"(.*):(\d+):(\d+)", worst.position)
    buffer = names.buffer_at(place[1], int(place[2]), int(place[3])) if place else None
    variable = (buffer.name or str(buffer).removeprefix("the ")) if buffer else _BLOCK
    return replace(kernel, banks=replace(kernel.banks, worst=replace(worst, variable=variable)))
