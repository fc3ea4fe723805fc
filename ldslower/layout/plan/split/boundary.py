"""Says where LDS could cross the boundary of a module that is lowered by itself, and refuses what cannot be guarded.

Other modules may be linked later, lowered apart or not at all. If one of our kernels calls into them, nothing in this
module can keep their LDS off its frame, so that is refused. If their kernels call into this module,
`layout/rewrite/boundary.py` makes the link fail.
"""

from ldslower.errors import LowerError
from ldslower.formats.plans import Boundary
from ldslower.formats.records import is_marker
from ldslower.ir.entities import REPLACEABLE_LINKAGES
from ldslower.layout.link.program import Program
from ldslower.layout.link.symbols import Unit
from ldslower.layout.plan.split.whole import Whole

_POINTERS = "a function pointer"


def refuse_unseen_callees(program: Program) -> None:
    for kernel in program.kernels:
        if kernel.unseen and any(variable.kind in ("static", "dynamic", "barrier") for variable in kernel.variables):
            callee = kernel.unseen[0]
            what = "the weak" if program.copies.get(callee) or callee in program.aliased else "the undefined"
            raise LowerError(
                f"kernel @{kernel.name} has LDS and calls {what} function @{callee.name}, which a later link may give "
                "LDS at the same addresses. Give all modules of the link to one ldslower command, with --out-dir. If "
                f"nothing else is linked, pass --whole-program; if the function uses no LDS, --no-lds-in {callee.name}"
            )


def boundary_of(whole: Whole, unit: Unit) -> Boundary:
    program, calls = whole.program, whole.program.calls
    if program.is_whole:
        return Boundary(is_lifted=any(is_marker(one.name) for one in unit.summary.globals))
    in_lds = [one for one in program.variables.values() if one.kind in ("static", "dynamic", "barrier", "slice")]
    # A variable that the user pinned has that address in every module, so it needs no guard.
    in_lds = [one for one in in_lds if one.address is None or one.members]
    using = calls.reach.above(one.symbol for one in in_lds)
    addressed = calls.reach.above(
        one.symbol for one in in_lds if one in whole.addressing.holders or one.has_table or one.members
    )
    exported = [one for one in unit.summary.functions if one.is_definition and not one.kernel and not one.is_shader]
    exported = [one for one in exported if not unit.symbols[one.name].scope and one.linkage != "available_externally"]
    provided = [one.name for one in exported if unit.symbols[one.name] in using]
    provided += (alias.name for alias in program.aliased if not alias.scope and alias in using)
    provided += (one.symbol.name for one in whole.addressing.fixed if not one.symbol.scope)
    provided += [_POINTERS] * (not addressed.isdisjoint(calls.taken))
    needed = [symbol.name for symbol in sorted(program.replaceable & (calls.reached | calls.reached_from_outside))]
    needed += [_POINTERS] * any(function.calls_unknown for function in unit.summary.functions)
    # The module's own calls of a weak function must still go to the body that the link chooses.
    closed = [
        one for one in exported if unit.symbols[one.name] in addressed and one.linkage not in REPLACEABLE_LINKAGES
    ]
    # Code that was linked in since an earlier run may call that run's wrapper, and is in sight now.
    named = {name for function in unit.summary.functions for name in (*function.calls, *function.mentions)}
    wrapped = [one.name for one in closed if not one.refuses_calls]
    wrapped += (one.name for one in exported if one.refuses_calls and one.name in named)
    return Boundary(tuple(wrapped), tuple(provided), tuple(one for one in needed if one not in provided))
