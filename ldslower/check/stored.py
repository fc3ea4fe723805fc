"""Confirms a plan that does not say which prepared text it was made for, as those of format version 1 do not.

Such a plan names instructions by position and allocas by name. They are held against a new summary of the module.
"""

from collections.abc import Callable

from ldslower.check.sharing import sharing_fault
from ldslower.plan.edits import ModulePlan
from ldslower.summary.model import ModuleSummary


def doubt_about(plan: ModulePlan, summarize: Callable[[], ModuleSummary]) -> str:
    """What should hold and is not known to; empty if all is confirmed."""
    if not plan.slices and not any(struct.overlapping() for struct in plan.structs):
        return ""
    functions = {function.name: function for function in summarize().functions}
    for edit in plan.kernels:
        kernel = functions[edit.name].kernel
        trace = kernel.trace if kernel else None
        if not {step.position for step in (trace.steps if trace else ())}.issuperset(edit.barriers):
            return f"the barriers that it adds to @{edit.name} are in safe places"
        for index in edit.structs:
            for name, others in plan.structs[index].overlapping().items():
                if sharing_fault(trace, name, others, edit.barriers):
                    return f"@{name} may share bytes with @{others[0]} in @{edit.name}"
    for slices in plan.slices:
        function = functions[slices.function]
        sizes = {alloca.name: alloca.size for alloca in function.allocas if not alloca.obstacle}
        for slot in slices.slots:
            if function.slice_obstacle or sizes.get(slot.alloca) != slot.size:
                return f"%{slot.alloca} of @{function.name} may move to LDS"
    return ""
