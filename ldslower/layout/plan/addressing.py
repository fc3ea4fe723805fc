"""Decides how functions find each variable: at a fixed address, in one kernel's struct, or through a table."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from ldslower.amdgpu.target import FIRST_BARRIER_ADDRESS, MOST_BARRIERS
from ldslower.errors import LowerError
from ldslower.ir.types import BARRIER_BYTES
from ldslower.layout.link.program import Program
from ldslower.layout.link.symbols import Symbol
from ldslower.layout.link.variables import Variable
from ldslower.layout.plan.frame import Frame
from ldslower.layout.plan.promotion import Promoted
from ldslower.layout.plan.settle import Settled
from ldslower.pack.packer import MOST_SUPER_ALIGN, Item, Problem, pack
from ldslower.pack.space import byte_range, lowest_fit
from ldslower.settings import Planning


@dataclass(frozen=True)
class ModuleStruct:
    """Under `--strategy module`, the one struct of all the variables that functions use."""

    address: int
    item: Item
    offsets: dict[Variable, int]


class Addressing:
    """Chooses the addresses of the variables that functions use.

    One that ends up in none of `fixed`, `in_kernel` and `module` is looked up in a table.
    """

    def __init__(
        self, program: Program, frames: list[Frame], planning: Planning, previous: Mapping[Symbol, int]
    ) -> None:
        self._program = program
        self._planning = planning
        self._previous = previous
        self.holders: dict[Variable, list[Frame]] = defaultdict(list)
        """The kernels that reach each variable without an address through functions or initializers."""
        self.fixed: dict[Variable, int] = {}
        self.in_kernel: dict[Variable, Frame] = {}
        self.module: ModuleStruct | None = None
        self._held = {symbol for frame in frames for symbol in frame.held}
        for frame in frames:
            kernel = frame.kernel
            everywhere = [one for one in kernel.direct if one.kind == "barrier" or one in program.in_initializers]
            for variable in dict.fromkeys(kernel.indirect + everywhere):
                if variable.address is None and variable.kind not in ("constant", "guard"):
                    self.holders[variable].append(frame)
        self.holders = dict(self.holders)
        self._align_unpredicted_ends()
        self._forget_outgrown_addresses()
        self._check_shaders()
        self._number_barriers(frames)

    def _align_unpredicted_ends(self) -> None:
        """LLVM may move variables that several kernels reach into a struct of their own.

        We then cannot predict how aligned its frame's end would be, so dynamic LDS gets the widest alignment.
        """
        shared = (frames for one, frames in self.holders.items() if one.kind == "static" and len(frames) > 1)
        for frame in {frame for frames in shared for frame in frames}:
            if frame.uses_dynamic and not frame.kernel.summary.declared_frame:
                frame.space.end_align = max(frame.space.end_align, MOST_SUPER_ALIGN)

    def _forget_outgrown_addresses(self) -> None:
        """A variable that has grown into its neighbour loses its previous address, so that the others keep theirs."""
        known = {
            one: self._previous[one.symbol]
            for one in self.holders
            if one.kind == "static" and one.symbol in self._previous
        }
        starts: dict[Frame, int] = defaultdict(int)
        for variable, address in known.items():
            for frame in self.holders[variable]:
                starts[frame] |= byte_range(address, 1)
        self._previous = {
            variable.symbol: address
            for variable, address in known.items()
            if not any(starts[frame] & byte_range(address + 1, variable.size - 1) for frame in self.holders[variable])
        }

    def _check_shaders(self) -> None:
        program = self._program
        if not program.calls.reached_by_shaders:
            return
        for symbol in sorted(program.calls.reached_by_shaders & program.calls.reached):
            for edge in program.calls.targets_of(symbol):
                if program.variables.get(edge) in self.holders:
                    raise LowerError(
                        f"@{symbol.name} uses the LDS variable @{edge.name}, and both a kernel and a shader reach it"
                    )

    def _can_be_fixed(self, variable: Variable) -> bool:
        if (
            variable.kind != "static"
            or variable.has_table
            or variable.has_foreign_alias
            or variable.symbol in self._held
        ):
            return False
        return self._program.calls.reached_by_shaders.isdisjoint(self._program.users.get(variable, ()))

    def is_in_table(self, variable: Variable) -> bool:
        is_direct = variable in self.fixed or variable in self.in_kernel
        return variable in self.holders and not is_direct and not (self.module and variable in self.module.offsets)

    def fix_what_must_be(self) -> None:
        """Gives the addresses that the input or the strategy demands, whatever they cost."""
        program, strategy = self._program, self._planning.strategy
        forced = [
            variable for variable in self.holders if variable in program.in_initializers and variable.kind == "static"
        ]
        for variable in forced:
            if not self._can_be_fixed(variable):
                raise LowerError(
                    f"the initializer of @{program.in_initializers[variable]} needs one address for @{variable.name}, "
                    "which an earlier lowering, a shader or another module's alias rules out"
                )
        movable = [one for one in self.holders if self._can_be_fixed(one) and one not in program.in_initializers]
        if strategy == "module" and movable:
            self._make_module_struct(movable)
        for variable in movable if strategy in ("auto", "kernel") else ():
            first, *others = self.holders[variable]
            if others and strategy == "kernel":
                raise LowerError(
                    f"--strategy kernel cannot lower @{variable.name}: kernels @{first.kernel.name} and "
                    f"@{others[0].kernel.name} both reach it through functions"
                )
            users = program.users[variable]
            is_local = all(unit is first.kernel.unit for user in users for unit, _ in program.copies[user])
            if not others and is_local and (strategy == "kernel" or program.calls.open.isdisjoint(users)):
                self.in_kernel[variable] = first
            elif strategy == "kernel":
                forced.append(variable)
        for variable, addresses in self._with_addresses(forced):
            self._fix(variable, next(iter(addresses)))

    def _make_module_struct(self, variables: list[Variable]) -> None:
        variables = sorted(variables, key=lambda variable: variable.symbol)
        frames = dict.fromkeys(frame for variable in variables for frame in self.holders[variable])
        items = tuple(one.item.super_aligned() if self._planning.super_align else one.item for one in variables)
        packing = pack(Problem(items))
        item = Item(packing.end, max(one.align for one in items))
        address = lowest_fit(_taken(frames), *item)
        self.module = ModuleStruct(address, item, dict(zip(variables, packing.addresses, strict=True)))
        for frame in frames:
            for variable in [one for one in frame.space.free if one in self.module.offsets]:
                frame.space.place(variable, address + self.module.offsets[variable])
            frame.space.taken |= byte_range(address, item.size)

    def _in_order(self, variables: Iterable[Variable]) -> list[Variable]:
        """Those that the most kernels reach come first, as they are the hardest to place."""
        return sorted(
            variables, key=lambda one: (-len(self.holders[one]), -one.item.super_aligned().align, -one.size, one.symbol)
        )

    def _with_addresses(self, variables: Iterable[Variable]) -> Iterator[tuple[Variable, Iterable[int]]]:
        """Each variable that is not fixed yet, with addresses to try. The previous plan's addresses come first."""
        ordered = self._in_order(variables)
        for variable in ordered:
            previous = self._previous.get(variable.symbol)
            if previous is None or previous % variable.align:
                continue
            if not _taken(self.holders[variable]) & byte_range(previous, variable.size):
                yield variable, [previous]
        for variable in ordered:
            if variable not in self.fixed:
                yield variable, self._addresses_for(variable)

    def _addresses_for(self, variable: Variable) -> Iterable[int]:
        taken = _taken(self.holders[variable])
        if self._planning.super_align and variable.item.super_aligned() != variable.item:
            yield lowest_fit(taken, *variable.item.super_aligned())
        yield lowest_fit(taken, *variable.item)

    def _fix(self, variable: Variable, address: int) -> None:
        self.fixed[variable] = address
        for frame in self.holders[variable]:
            frame.space.place(variable, address)

    def _wanted(self) -> list[Variable]:
        if self._planning.strategy != "auto":
            return []
        return self._in_order(one for one in self.holders if self.is_in_table(one) and self._can_be_fixed(one))

    def fix_within_budgets(self, promoted: Mapping[Frame, Promoted]) -> None:
        blocks = {frame: found.stack.block(frame.items) for frame, found in promoted.items()}
        for variable, addresses in self._with_addresses(self._wanted()):
            for address in addresses:
                moved = variable, address
                if all(
                    frame.space.fits(promoted[frame].budget, blocks[frame], moved) for frame in self.holders[variable]
                ):
                    self._fix(variable, address)
                    break

    def fix_where_all_agree(self, settled: Mapping[Frame, Settled]) -> None:
        """A variable needs no table after all if it has the same address in all its kernels, and shares no bytes."""
        for variable in self._wanted():
            layouts = [settled[frame] for frame in self.holders[variable]]
            address = layouts[0].addresses[variable]
            if all(one.addresses[variable] == address and variable not in one.shares for one in layouts):
                self._fix(variable, address)

    def _number_barriers(self, frames: list[Frame]) -> None:
        """Gives the named barriers their ids. They are packed like variables, with a byte for each id."""
        taken: dict[Frame, int] = defaultdict(int)
        for frame in frames:
            pins = [one for one in frame.kernel.variables if one.kind == "barrier" and one.address is not None]
            for index, pin in enumerate(pins):
                first = ((pin.address or 0) - FIRST_BARRIER_ADDRESS) // BARRIER_BYTES
                if not 0 <= first <= MOST_BARRIERS - pin.size // BARRIER_BYTES:
                    raise LowerError(
                        f"the named barrier @{pin.name} of kernel @{frame.kernel.name} is pinned to no valid id"
                    )
                ids = byte_range(first, pin.size // BARRIER_BYTES)
                if taken[frame] & ids:
                    other = next(
                        one for one in pins[:index] if -one.size < (one.address or 0) - (pin.address or 0) < pin.size
                    )
                    raise LowerError(
                        f"the named barriers @{other.name} and @{pin.name} are pinned to one id "
                        f"in kernel @{frame.kernel.name}"
                    )
                taken[frame] |= ids
        for variable in self._in_order(one for one in self.holders if one.kind == "barrier"):
            count, busy = variable.size // BARRIER_BYTES, 0
            for frame in self.holders[variable]:
                busy |= taken[frame]
            first = lowest_fit(busy, count, 1) if count <= MOST_BARRIERS else 0
            if first + count > MOST_BARRIERS:
                kernels = ", ".join(f"@{frame.kernel.name}" for frame in self.holders[variable][:3])
                raise LowerError(
                    f"none of the {MOST_BARRIERS} ids is free for the named barrier @{variable.name} in {kernels}"
                )
            self.fixed[variable] = FIRST_BARRIER_ADDRESS + first * BARRIER_BYTES
            for frame in self.holders[variable]:
                taken[frame] |= byte_range(first, count)


def _taken(frames: Iterable[Frame]) -> int:
    taken = 0
    for frame in frames:
        taken |= frame.space.taken
    return taken
