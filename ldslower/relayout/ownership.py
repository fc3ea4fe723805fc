"""Says whether one module may change a variable's layout without any other code noticing."""

from collections.abc import Collection

from ldslower.analysis.module import Analyses
from ldslower.callgraph.calls import is_complete
from ldslower.decisions import Mention, Reason, because
from ldslower.ir.entities import LOCAL_LINKAGES, Function, Variable
from ldslower.promote.absolute import addresses_lds_by_number, tables_of_numbers


def why_not_owned(analyses: Analyses, variable: Variable, unshared: Collection[str]) -> Reason | None:
    """None if it may become an internal variable of another size.

    `unshared` are the exported names that no other module has, in a program to which nothing else will be linked.
    """
    if reason := _why_fixed(variable):
        return reason
    for holder in analyses.module.variables.values():
        if any(reference.name == variable.name for reference in holder.references):
            return because("{} is an alias of it" if holder.is_alias else "{} holds its address", Mention(holder.name))
    if variable.linkage in LOCAL_LINKAGES or variable.name in unshared or is_only_in_kernels(analyses, variable):
        return None
    return because("it is not internal, so another module may use it")


def why_none_is_owned(analyses: Analyses) -> Reason | None:
    """Why no variable may change: an address that is a plain number may lie in any of them, or just past the frame."""
    module = analyses.module
    defined = (function for function in module.functions.values() if function.is_definition)
    names = [function.name for function in defined if addresses_lds_by_number(module, analyses.bodies, function)]
    names += sorted(tables_of_numbers(module))
    return because("@{} addresses LDS by number", names[0]) if names else None


def _why_fixed(variable: Variable) -> Reason | None:
    tail = variable.tail
    if not tail.type.size:
        return because("it is dynamic LDS, which cannot share a remap with a static variable")
    if variable.attachment("absolute_symbol"):
        return because("it is pinned to an address")
    if not variable.is_definition:
        return because("another module defines it")
    has_value = tail.initializer is not None and not (tail.initializer.is_undefined or tail.initializer.is_all_zeros)
    is_special = variable.is_constant or tail.type.is_named_barrier or "externally_initialized" in variable.head.words
    if has_value or is_special or tail.section or any(found.kind != "dbg" for found in tail.attachments):
        return because("it is not a plain variable")
    return None


def is_only_in_kernels(analyses: Analyses, variable: Variable) -> bool:
    """Is it like the `__shared__` array of a kernel template, of which each module may as well have its own?

    Every module that uses such a variable defines it, and LDS lasts for one launch. So it is enough that only kernels
    name it here, and that they run no code which a link supplies.
    """
    users = users_of(analyses, {variable.name})
    return variable.linkage == "linkonce_odr" and all(
        one.is_kernel and is_complete(analyses.module, analyses.bodies, one) for one in users
    )


def users_of(analyses: Analyses, names: Collection[str]) -> list[Function]:
    functions = analyses.module.functions.values()
    return [one for one in functions if one.is_definition and any(found.name in names for found in one.references)]
