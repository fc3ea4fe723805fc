"""Judges a plan, before anything is rewritten, by the rules that `ldslower check` applies to IR."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import combinations, product

from ldslower.check.rules import Fault, FrameContents, Lookup, Region, judge
from ldslower.check.sharing import sharing_fault
from ldslower.formats.plans import Table
from ldslower.layout.link.program import Kernel, Paths, Program
from ldslower.layout.link.symbols import Symbol
from ldslower.layout.plan.model import KernelPlan, Placement
from ldslower.layout.plan.planner import Planned


def plan_faults(planned: Planned) -> list[Fault]:
    program = planned.program
    columns: dict[Symbol, list[tuple[Table, int]]] = defaultdict(list)
    fixed: dict[Symbol, set[int]] = defaultdict(set)
    seen = set()
    for unit, module in zip(program.units, planned.modules, strict=True):
        tables = {one.name: Table(one.name, False, one.columns, one.rows) for one in unit.summary.tables}
        tables.update((table.name, table) for table in module.tables if not table.is_new)
        for table in (*tables.values(), *(table for table in module.tables if table.is_new)):
            # Each copy of an inline function brings an equal table, so checking one is enough.
            if (table.columns, table.rows) in seen:
                continue
            seen.add((table.columns, table.rows))
            for index, column in enumerate(table.columns):
                columns[Symbol(column.scope, column.name)].append((table, index))
        for one in module.fixed:
            fixed[unit.symbols[one.name]].add(one.address)
    agreed = {symbol: min(addresses) for symbol, addresses in fixed.items() if len(addresses) == 1}
    faults = []
    for kernel, plan in zip(program.kernels, planned.plan.kernels, strict=True):
        paths = Paths(program, kernel)
        faults += judge(_layout(kernel, plan, paths, columns, agreed))
        faults += _sharing_faults(kernel, plan)
        faults += _slice_faults(planned, kernel, plan)
    return faults


def _layout(
    kernel: Kernel,
    plan: KernelPlan,
    paths: Paths,
    columns: dict[Symbol, list[tuple[Table, int]]],
    fixed: dict[Symbol, int],
) -> FrameContents:
    placed = {(one.scope, one.name): one for one in plan.placements}
    kinds: dict[str, list[Region]] = defaultdict(list)
    lookups: list[Lookup] = []
    reached_by_functions = set(kernel.indirect)
    for variable in kernel.variables:
        symbol, path = variable.symbol, partial(paths.to, variable.symbol)
        found = placed.get((symbol.scope, variable.name))
        address = found.address if found else None
        if variable.kind in ("static", "dynamic", "barrier") and not (found and found.addressing == "earlier"):
            if found and found.addressing in ("fixed", "barrier") and not found.holder and variable.address is None:
                # What counts is the address that the modules will be given.
                address = fixed.get(symbol)
            holder, may_share = (found.holder, bool(found.shares_with)) if found else ("", False)
            kinds[variable.kind].append(
                Region(variable.name, address, variable.size, variable.align, path, holder, may_share)
            )
        if symbol in columns and variable in reached_by_functions and variable.kind != "slice":
            for table, index in columns[symbol]:
                lookups.append(Lookup(variable.name, _cell(table, index, plan.kernel_id), address, path))
    slices = [one for one in plan.placements if one.addressing == "slice"]
    for one in slices:
        span = one.stride * (plan.shape.most_items - 1) + one.size
        path = partial(paths.to, Symbol(one.scope, one.function))
        kinds["static"].append(Region(one.name, one.address, span, one.align, path, f"{one.holder} slices", True))
    lookups += _slice_lookups(plan, slices, paths, columns)
    # For a kernel without an id, every cell outside a constant table counts as empty, which is reported already.
    limit = plan.limit - plan.dynamic_size
    regions = tuple(kinds["static"]), tuple(kinds["barrier"]), tuple(kinds["dynamic"])
    return FrameContents(plan.name, plan.size, limit, *regions, tuple(lookups), plan.kernel_id or 0)


def _cell(table: Table, column: int, kernel_id: int | None) -> int | None:
    if table.is_constant:
        return table.rows[0][column]
    return table.rows[kernel_id][column] if kernel_id is not None and kernel_id < len(table.rows) else None


def _slice_lookups(
    plan: KernelPlan, slices: list[Placement], paths: Paths, columns: dict[Symbol, list[tuple[Table, int]]]
) -> Iterator[Lookup]:
    for one in slices:
        symbol = Symbol(one.scope, one.function)
        for table, index in columns.get(symbol, ()) if one.function != plan.name else ():
            cell, expected = _cell(table, index, plan.kernel_id), one.stride
            if table.columns[index].kind == "slice":
                # The cell is where the function's part of the slice starts, and the alloca lies inside that part.
                is_inside = cell is not None and 0 <= one.address - cell <= table.columns[index].size - one.size
                expected = cell if cell is not None and is_inside else one.address
            yield Lookup(one.name, cell, expected, partial(paths.to, symbol))


def _sharing_faults(kernel: Kernel, plan: KernelPlan) -> Iterator[Fault]:
    sharing = [one for one in plan.placements if one.shares_with and one.addressing != "earlier"]
    for one in sharing:
        others = [other.name for other in sharing if other is not one and _overlap(one, other)]
        if reason := sharing_fault(kernel.trace, one.name, others, plan.inserted_barriers):
            yield Fault("sharing", plan.name, f"@{one.name} shares bytes with @{', @'.join(others)}, but {reason}")


def _slice_faults(planned: Planned, kernel: Kernel, plan: KernelPlan) -> Iterator[Fault]:
    """No work-item's bytes may be another's, and two allocas may overlap only if they are never live together."""
    slices = [one for one in plan.placements if one.addressing == "slice"]
    for one in slices:
        if one.size > one.stride or one.stride % one.align:
            yield Fault("slice", plan.name, f"{one.name} of @{one.function} does not suit its stride of {one.stride}")
    # Thousands of allocas may have the same bytes, and checking one of them is enough.
    for first, second in combinations({(one.address, one.size, one.stride): one for one in slices}.values(), 2):
        distance = second.address - first.address
        is_near = distance < first.stride * (plan.shape.most_items - 1) + first.size
        if is_near and (first.stride != second.stride or distance + second.size > first.stride):
            yield Fault("slice", plan.name, f"{_both(first, second)} reach into another work-item's slice")
    for first, second in _live_together(planned.program, kernel, slices):
        if _overlap(first, second):
            yield Fault("slice", plan.name, f"{_both(first, second)} overlap, and can be live together")


def _overlap(first: Placement, second: Placement) -> bool:
    return -second.size < second.address - first.address < first.size


def _both(first: Placement, second: Placement) -> str:
    return f"{first.name} of @{first.function} and {second.name} of @{second.function}"


def _live_together(program: Program, kernel: Kernel, slices: list[Placement]) -> Iterator[tuple[Placement, Placement]]:
    """The pairs of slices that can be live together.

    Two in one function can, unless its summary proves otherwise. So can two of which one's function calls the other's.
    """
    by_function: dict[Symbol, list[Placement]] = defaultdict(list)
    for one in slices:
        symbol = Symbol(one.scope, one.function)
        by_function[symbol if symbol in program.calls.graph else Symbol("", one.function)].append(one)
    for symbol, own in by_function.items():
        for first, second in (pair for pair in combinations(own, 2) if _overlap(*pair)):
            function = kernel.function if symbol == kernel.symbol else program.copies[symbol][0][1]
            allocas = (one for one in function.allocas if f"%{one.name}" == first.name)
            if not any(second.name[1:] in one.never_live_with for one in allocas):
                yield first, second
        below = by_function if symbol == kernel.symbol else by_function.keys() & program.calls.reach.of([symbol])
        for callee in sorted(callee for callee in below if callee != symbol):
            yield from product(own, by_function[callee])
