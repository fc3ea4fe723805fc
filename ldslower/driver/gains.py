"""Says whether llc's figures show that a kernel gains by departing from LLVM's layout."""

from ldslower.driver.attempts import Outcome
from ldslower.layout.link.program import Kernel
from ldslower.layout.link.symbols import Symbol
from ldslower.layout.plan.model import KernelPlan
from ldslower.toolchain.assembly import Figures

# Equivalent layouts change llc's figures a little either way, so a smaller gain than these counts as noise.
_LEAST_VGPRS = 8
_LEAST_CODE_BYTES = 16
_LEAST_CODE_SHARE = 1 / 20


def without_gain(outcome: Outcome) -> dict[Symbol, KernelPlan]:
    """The kernels that depart from LLVM's layout, can be compared with llc alone, and are better in no figure."""
    idle = {}
    for kernel in outcome.planned.program.kernels:
        plan = outcome.kernels[kernel.symbol]
        before, after = plan.llc_input, plan.llc_output
        if not plan.departure or before is None or after is None or not _can_compare(plan, kernel, before, after):
            continue
        if not _saves_resources(plan, before, after) and not _may_save_code(outcome, kernel, before, after):
            idle[kernel.symbol] = plan
    return idle


def _can_compare(plan: KernelPlan, kernel: Kernel, before: Figures, after: Figures) -> bool:
    """Scratch and occupancy need not be known, as they are not where a callee is missing. They then show no gain."""
    if before.lds is None or after.lds is None:
        return False
    needed = sum(one.size for one in kernel.variables if one.kind == "static")
    return needed <= before.lds <= plan.limit - plan.dynamic_size


def _saves_resources(plan: KernelPlan, before: Figures, after: Figures) -> bool:
    old, new = ((one.lds or 0) + plan.dynamic_size for one in (before, after))
    saves_lds = new < old and not plan.shape.is_same_cost(new, old)
    saves_vgprs = before.vgprs is not None and after.vgprs is not None and after.vgprs <= before.vgprs - _LEAST_VGPRS
    return saves_lds or saves_vgprs or before.is_worse_than(after)


def _may_save_code(outcome: Outcome, kernel: Kernel, before: Figures, after: Figures) -> bool:
    """Is the code of the kernel and its callees smaller? A callee in another module is not measured, and may be."""
    program, lowered = outcome.planned.program, outcome.modules[kernel.unit.name]
    reached = program.calls.reach.below([kernel.symbol])
    bodies = [copy for symbol in reached for copy in program.copies.get(symbol, ())]
    if any(unit is not kernel.unit for unit, _ in bodies):
        return True
    if before.code_size is None or after.code_size is None or lowered.baseline is None or lowered.compiled is None:
        return False
    old_sizes = lowered.baseline.compiled.function_sizes if lowered.baseline.compiled else {}
    new_sizes = lowered.compiled.function_sizes
    names = {function.name for _, function in bodies}
    # Promotion may give a kernel copies of its callees, under new names.
    if any(function.allocas for function in (kernel.function, *(function for _, function in bodies))):
        names |= new_sizes.keys() - old_sizes.keys()
    old = before.code_size + sum(old_sizes.get(name, 0) for name in names)
    new = after.code_size + sum(new_sizes.get(name, 0) for name in names)
    return old - new >= max(_LEAST_CODE_BYTES, old * _LEAST_CODE_SHARE)
