"""Copies, scatters, gathers and clears, shared out over the work-items that would each repeat them.

This runs on the text, before the layout is planned. Most modules have nothing to share out, so the analyses are
imported only when there is work.
"""

from ldslower.amdgpu.target import Machine
from ldslower.decisions import Decision
from ldslower.distribute.names import is_candidate, is_marker
from ldslower.ir.module import Module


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
