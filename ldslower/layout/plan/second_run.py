"""Confirms what an earlier run relied on, before a lowered program is completed, and records it for a later one.

Optimisation keeps a program's meaning, so it cannot spoil a layout. A link or an edit can, by adding calls.
"""

from ldslower.errors import LOWER_THE_ORIGINALS, LowerError
from ldslower.formats.records import assumption, tag_of
from ldslower.layout.link.program import Kernel, Program
from ldslower.layout.link.symbols import Symbol
from ldslower.layout.plan.frame import Frame


def _routes(program: Program, kernel: Kernel, targets: set[Symbol]) -> dict[str, Symbol]:
    """The exported functions through which a kernel reaches one of `targets`. Internal ones may be renamed later."""
    functions = sorted(program.exported.of([kernel.symbol]))
    return {tag_of(symbol): symbol for symbol in functions if not targets.isdisjoint(program.calls.reach.of([symbol]))}


def routes_to_record(frame: Frame, shares_bytes: bool, sliced: set[Symbol]) -> tuple[str, ...] | None:
    """`sliced` are the callees that this run gives slices."""
    kernel = frame.kernel
    if not (shares_bytes or sliced or kernel.summary.routes is not None):
        return None
    targets = sliced | {variable.symbol for variable in kernel.indirect}
    return tuple(_routes(frame.program, kernel, targets)) if targets else ()


def confirm(program: Program, frames: list[Frame]) -> None:
    if taken := {Symbol("", name) for unit in program.units for name in unit.summary.taken_for_dynamic}:
        sized = {symbol for symbol, variable in program.variables.items() if variable.kind == "static"}
        sized.update(Symbol(one.scope, one.name) for kernel in program.kernels for one in kernel.summary.records)
        if both := taken & sized:
            raise LowerError(
                f"an earlier run took @{min(both).name} for dynamic LDS, but it has a size; {LOWER_THE_ORIGINALS}"
            )
    for frame in frames:
        _confirm_kernel(frame)


def _confirm_kernel(frame: Frame) -> None:
    program, kernel = frame.program, frame.kernel
    recorded = {Symbol(record.scope, record.name) for record in kernel.summary.records}
    for variable in kernel.variables:
        if variable.has_table and variable.address is not None:
            raise _refusal(kernel, f"reaches @{variable.name}, which has a table from an earlier run and now a pin")
        if variable.recorded_as in recorded:
            raise _refusal(kernel, f"now reaches @{variable.name} by a new way, which does not lead to its own copy")
    for symbol in sorted(recorded):
        # The first run saw only a declaration, so it may have let another variable share these bytes.
        defined = program.variables.get(symbol)
        if defined and defined.zeroed and tag_of(symbol) not in kernel.summary.cleared:
            raise _refusal(kernel, f"was lowered without clearing @{symbol.name}, which now has a zero initializer")
    for symbol in kernel.callees:
        if any(function.was_dead for _, function in program.copies[symbol]):
            raise _refusal(kernel, f"now reaches @{symbol.name}, which an earlier run took for dead code")
    assumed = {tag: symbol for symbol in kernel.callees for _, one in program.copies[symbol] for tag in one.assumes}
    if assumed:
        _confirm_assumptions(kernel, assumed)
    if any(variable.kind == "slice" for variable in frame.space.free) and (
        obstacle := program.obstacle_to_slices(kernel)
    ):
        raise _refusal(kernel, f"calls a function whose allocas were moved to LDS, but {obstacle}")
    if kernel.summary.routes is not None:
        _confirm_routes(frame, kernel.summary.routes, set(assumed.values()))


def _confirm_assumptions(kernel: Kernel, assumed: dict[str, Symbol]) -> None:
    """`assumed` has a tag for each address that an earlier run wrote into a callee as a number, with that callee."""
    held = [assumption(record, record.address) for record in kernel.summary.records]
    held += [assumption(None, size) for size in kernel.summary.declared_frame[:1] if kernel.summary.has_fixed_size]
    if missing := assumed.keys() - held:
        raise _refusal(kernel, f"now reaches @{assumed[min(missing)].name}, which has the addresses of other kernels")


def _confirm_routes(frame: Frame, known: tuple[str, ...], assuming: set[Symbol]) -> None:
    kernel = frame.kernel
    reused = assuming | {one.symbol for one in kernel.indirect if one.symbol in frame.held or one.members}
    for tag, symbol in _routes(frame.program, kernel, reused).items() if reused else ():
        if tag not in known:
            raise _refusal(kernel, f"reuses bytes by a proof that did not know of its calls through @{symbol.name}")


def _refusal(kernel: Kernel, problem: str) -> LowerError:
    return LowerError(f"kernel @{kernel.name} {problem}; {LOWER_THE_ORIGINALS}")
