"""Gives kernels the shapes of `--launch`, where their modules were summarised without them."""

from dataclasses import replace

from ldslower.amdgpu.launch import Launches, check_launch
from ldslower.amdgpu.patterns import setting_for
from ldslower.formats.summaries import ModuleSummary
from ldslower.options import Options


def late_launches(summary: ModuleSummary, options: Options) -> Launches:
    """The launches that `options` gives, and that the module's summary does not have already."""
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
