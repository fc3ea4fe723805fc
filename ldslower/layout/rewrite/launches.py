"""Writes the work-group shapes that the user gives into the kernels' attributes, so that llc profits from them too."""

import math

from ldslower.amdgpu.launch import Launches, check_launch, signature_of
from ldslower.amdgpu.patterns import setting_for
from ldslower.amdgpu.target import Machine, shape_for
from ldslower.formats import records
from ldslower.ir.editor import Editor
from ldslower.ir.module import Module
from ldslower.layout.summary.earlier import confirm_launch
from ldslower.options import Options


def matching_launches(module: Module, options: Options) -> Launches:
    """The shape that the options give to each of the module's kernels."""
    functions = module.functions.values() if options.launches else ()
    kernels = (function.name for function in functions if function.is_kernel and function.is_definition)
    return tuple((name, sizes) for name in kernels if (sizes := setting_for(name, options.launches)))


def with_launches(module: Module, machine: Machine, launches: Launches) -> Module:
    """The module with these shapes in its kernels' attributes. Every instruction keeps its index."""
    if not launches:
        return module
    editor = Editor(module)
    for name, sizes in launches:
        kernel, items = module.functions[name], math.prod(sizes)
        confirm_launch(kernel, machine)
        check_launch(name, shape_for(machine, kernel.attributes, kernel.required_sizes), sizes)
        editor.change_attributes(kernel.header.attributes, add={"amdgpu-flat-work-group-size": f"{items},{items}"})
        if kernel.required_sizes != list(sizes):
            editor.attach(kernel, "reqd_work_group_size", editor.node(*sizes))
    if not editor.has_changes:
        return module
    # Code that was written for a kernel's own bounds is right for any launch within them.
    editor = Editor(Module(editor.text()))
    for kernel in (editor.module.functions[name] for name, _ in launches):
        if kernel.attachment(records.LAUNCH):
            editor.attach(kernel, records.LAUNCH, editor.node(signature_of(kernel, machine)))
    return Module(editor.text()) if editor.has_changes else editor.module
