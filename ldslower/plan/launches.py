"""Holds the user's patterns against the kernels of the program."""

from collections.abc import Sequence
from dataclasses import replace

from ldslower.amdgpu.launch import Launches, check_launch
from ldslower.amdgpu.patterns import matches, setting_for
from ldslower.errors import LowerError
from ldslower.options import Options
from ldslower.summary.model import ModuleSummary


def check_patterns(summaries: Sequence[ModuleSummary], options: Options) -> None:
    kernels = [function.name for summary in summaries for function in summary.functions if function.kernel]
    if options.ignore_unmatched or any(summary.is_sanitized for summary in summaries):
        return
    for flag, settings in (("--launch", options.launches), ("--dynamic-lds", options.dynamic_sizes)):
        for pattern, _ in settings:
            if pattern is not None and not any(matches(pattern, kernel) for kernel in kernels):
                raise LowerError(f"the pattern '{pattern}' of {flag} matches no kernel")


def late_launches(summary: ModuleSummary, options: Options) -> Launches:
    """Those that the module was not summarised with."""
    found = []
    for function in summary.functions if options.launches else ():
        if function.kernel and (sizes := setting_for(function.name, options.launches)):
            shape = function.kernel.shape
            check_launch(function.name, shape, sizes)
            if shape != shape.launched_with(sizes):
                found.append((function.name, sizes))
    return tuple(found)


def with_late_launches(summary: ModuleSummary, launches: Launches) -> ModuleSummary:
    sizes = dict(launches)
    functions = (
        replace(one, kernel=replace(one.kernel, shape=one.kernel.shape.launched_with(sizes[one.name])))
        if one.kernel and one.name in sizes
        else one
        for one in summary.functions
    )
    return replace(summary, functions=tuple(functions)) if launches else summary
