"""Copies, scatters, gathers and clears, shared out over the work-items that would each repeat them.

This runs on the text, before the layout is planned. Most modules have nothing to share out, so the analyses are
imported only when there is work.
"""

from ldslower.amdgpu.target import Machine, Shape
from ldslower.decisions import Decision
from ldslower.distribute.names import is_candidate, is_marker
from ldslower.ir.builder import Builder
from ldslower.ir.module import Module
from ldslower.ir.values import Value


def distribute(
    module: Module, machine: Machine, standard: bool, super_align: bool = True
) -> tuple[str, tuple[Decision, ...]]:
    """Lowers our markers and, with `standard`, LLVM's own intrinsics. Gives the new text and the reasons.

    With `super_align`, the alignment of an LDS variable is raised where that allows wider accesses.
    """
    # LLVM declares an intrinsic on its first use, so the calls count as well as the declarations.
    names = set(module.called_names if standard else ())
    names.update(name for name, function in module.functions.items() if not function.is_definition)
    callees = {
        name for name in names if (name in module.functions if is_marker(name) else standard and is_candidate(name))
    }
    callees -= {name for name in callees if name in module.functions and module.functions[name].is_definition}
    if not callees:
        return module.text, ()
    functions = [
        function
        for function in module.functions.values()
        if any(reference.name in callees for reference in function.references)
    ]
    if not functions and not any(map(is_marker, callees)):
        return module.text, ()
    from ldslower.distribute.functions import rewrite

    return rewrite(module, machine, functions, callees, super_align)


def emit_clear(builder: Builder, regions: list[tuple[Value, int, int]], shape: Shape, is_hsa: bool) -> frozenset[str]:
    """At a kernel's entry, has the group zero each (LDS pointer, bytes, alignment) and then meet at a barrier.

    The block is not split. Gives the attributes that the kernel must drop.
    """
    from ldslower.distribute.clear import clear

    return clear(builder, regions, shape, is_hsa)
