"""The program's LDS variables, merged from their definitions, declarations and aliases in every module."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from typing import Literal

from ldslower.amdgpu.intrinsics import FRAME_SIZE
from ldslower.caching import cached_property
from ldslower.errors import LOWER_THE_ORIGINALS, LowerError
from ldslower.formats.records import Record, tag_of
from ldslower.formats.summaries import Storage
from ldslower.ir.entities import REPLACEABLE_LINKAGES
from ldslower.layout.link.symbols import ALL_ALIKE, Symbol, Unit
from ldslower.pack.packer import MOST_SUPER_ALIGN, Item

VariableKind = Literal["static", "dynamic", "barrier", "constant", "guard", "slice"]


@dataclass(eq=False)
class Variable:
    """Something for which a kernel needs an address.

    A module's zero-size globals of one alignment are one dynamic variable. A slice is the room that a function
    needs for allocas that an earlier run promoted: `size` bytes for each work-item.
    """

    symbol: Symbol
    name: str
    kind: VariableKind
    size: int
    align: int
    address: int | None = None
    zeroed: bool = False
    members: tuple[Record, ...] = ()
    has_table: bool = False
    """Do functions look it up already?"""
    has_foreign_alias: bool = False
    """Does a module that does not know it name it through another module's alias?"""
    has_untraced_name: bool = False
    """Does a module name it by an alias that only the link resolves? That module's traces miss those accesses."""
    units: list[Unit] = field(default_factory=list)
    zero_tags: frozenset[str] = frozenset()
    """Not empty if it must start as zeros. A kernel has yet to clear it unless the kernel lists all these tags."""
    recorded_as: Symbol | None = None
    """Its name in the records of an earlier run, if that run gave some kernels their own copies but kept the symbol."""
    type_align: int = 1
    """The alignment of its type, to which LLVM would pad a struct that holds it."""

    @cached_property
    def item(self) -> Item:
        return Item(self.size, self.align)


def _named_by_copies(unit: Unit) -> set[str]:
    """The external names in functions that other modules may define too.

    Such copies share their dynamic variable, or a kernel that calls one would reach a variable in every module.
    """
    inline = (one for one in unit.summary.functions if one.linkage in ALL_ALIKE and not one.kernel)
    names = {name for function in inline for name in (*function.mentions, *function.calls)}
    return {name for name in names if name not in unit.symbols or not unit.symbols[name].scope}


class Variables:
    """Says which variable each name of each module stands for, and refuses modules that disagree about one."""

    def __init__(self, units: list[Unit], align_dynamic: bool) -> None:
        """With `align_dynamic`, dynamic LDS that states no alignment is super-aligned."""
        self.all: dict[Symbol, Variable] = {}
        self.names: dict[Unit, dict[str, tuple[Variable, int]]] = defaultdict(dict)
        """For each module, what its names stand for: a variable, and an offset into it."""
        self.aliases: dict[Symbol, tuple[Symbol, int]] = {}
        self._stored: dict[Symbol, tuple[Storage, Unit]] = {}
        self._align_dynamic = align_dynamic
        self._in_copies = {unit: _named_by_copies(unit) if len(units) > 1 else set() for unit in units}
        stored = [
            (unit.symbols[entity.name], entity.storage)
            for unit in units
            for entity in unit.summary.globals
            if entity.storage
        ]
        self._collect_aliases(units, {symbol for symbol, _ in stored})
        sized = {symbol: storage for symbol, storage in stored if storage.kind == "static"}
        for unit in units:
            for entity in unit.summary.globals:
                symbol, storage = unit.symbols[entity.name], entity.storage
                if storage is None or symbol in self.aliases:
                    continue
                # An array of unknown bound looks like dynamic LDS, until another module gives its size.
                is_incomplete = storage.kind == "dynamic" and not entity.is_definition and symbol in sized
                if is_incomplete:
                    storage = replace(storage, kind="static", size=sized[symbol].size)
                variable = self._merge(unit, entity.name, storage)
                variable.has_untraced_name |= is_incomplete
                self.names[unit][entity.name] = variable, 0
            self.names[unit][FRAME_SIZE] = self._dynamic(unit, FRAME_SIZE, 1), 0
        for unit in units:
            self._check_kinds(unit)
            self._add_aliases(unit)
            for table in unit.summary.tables:
                for column in table.columns:
                    self._add_column(unit, column)
        self._tag_zeroed(units)
        self._align_exported()

    def _align_exported(self) -> None:
        """Super-aligns the exported variables.

        Code that we were not given may rely on that, as LLVM's pass does it too.
        """
        for variable in self.all.values():
            if variable.kind == "static" and variable.address is None and not variable.symbol.scope:
                variable.align = Item(variable.size, variable.align).super_aligned().align

    def _collect_aliases(self, units: list[Unit], in_lds: set[Symbol]) -> None:
        """Keeps the aliases of LDS variables. Of several weak ones the link order picks one, so they must agree."""
        targets: dict[Symbol, dict[tuple[Symbol, int], Unit]] = defaultdict(dict)
        for unit in units:
            for entity in unit.summary.globals:
                if entity.alias_of and entity.name not in unit.overridden and entity.alias_of[0] in unit.symbols:
                    target = unit.symbols[entity.alias_of[0]], entity.alias_of[1]
                    targets[unit.symbols[entity.name]].setdefault(target, unit)
        self.aliases = {symbol: next(iter(found)) for symbol, found in targets.items()}
        self.aliases = {symbol: found for symbol, found in self.aliases.items() if self.base_of(symbol)[0] in in_lds}
        for symbol in self.aliases:
            first, *others = targets[symbol].values()
            if others:
                raise LowerError(
                    f"the alias @{symbol.name} stands for one LDS variable in {first.name} and for another in "
                    f"{others[0].name}, and only the order of the link decides; make one of them a strong definition"
                )

    def _tag_zeroed(self, units: list[Unit]) -> None:
        """Marks the variables that must start as zeros.

        One that an earlier run moved has lost its initializer, and is recognised by the tags on the kernels that clear
        it.
        """
        kernels = (one.kernel for unit in units for one in unit.summary.functions if one.kernel)
        cleared = {tag for kernel in kernels for tag in kernel.cleared}
        # A link may have replaced each kernel that cleared it by another module's copy.
        cleared.update(tag for unit in units for tag in unit.summary.removed_zeroed)
        for variable in self.all.values():
            if variable.zeroed or (variable.zero_tags and variable.address is None):
                variable.zero_tags |= {tag_of(variable.symbol)}
            if cleared:
                symbols = [variable.symbol, *(Symbol(record.scope, record.name) for record in variable.members)]
                variable.zero_tags |= cleared.intersection(map(tag_of, symbols))

    def base_of(self, symbol: Symbol) -> tuple[Symbol, int]:
        offset, seen = 0, set()
        while symbol in self.aliases:
            if symbol in seen:
                raise LowerError(f"the alias @{symbol.name} stands for itself")
            seen.add(symbol)
            symbol, step = self.aliases[symbol]
            offset += step
        return symbol, offset

    def _check_kinds(self, unit: Unit) -> None:
        for name, symbol in unit.symbols.items():
            if symbol in self._stored and name not in self.names[unit]:
                raise LowerError(f"@{name} is in LDS in {self._stored[symbol][1].name}, but not in {unit.name}")

    def _merge(self, unit: Unit, name: str, storage: Storage) -> Variable:
        symbol = unit.symbols[name]
        first, owner = self._stored.setdefault(symbol, (storage, unit))
        if first.size != storage.size:
            raise LowerError(f"@{name} has {first.size} bytes in {owner.name}, but {storage.size} in {unit.name}")
        if storage.kind == "dynamic":
            is_raised = self._align_dynamic and not storage.states_align
            return self._dynamic(unit, name, max(storage.align, MOST_SUPER_ALIGN if is_raised else 1))
        variable = self.all.setdefault(symbol, Variable(symbol, name, storage.kind, storage.size, storage.align))
        if storage.address is not None:
            if variable.address not in (None, storage.address):
                raise LowerError(
                    f"@{name} is at address {variable.address} in {owner.name}, but at {storage.address} in {unit.name}"
                )
            variable.address, self._stored[symbol] = storage.address, (storage, unit)
        variable.align = max(variable.align, storage.align)
        variable.type_align = max(variable.type_align, storage.type_align)
        variable.zeroed |= storage.zeroed and name not in unit.overridden
        if storage.zero_tag:
            variable.zero_tags |= {storage.zero_tag}
        variable.members = variable.members or storage.members
        variable.recorded_as = variable.recorded_as or (storage.recorded_as and Symbol(*storage.recorded_as))
        variable.units.append(unit)
        return variable

    def _dynamic(self, unit: Unit, name: str, align: int) -> Variable:
        symbol = Symbol("" if name in self._in_copies[unit] else unit.scope, f"#dynamic.{align}")
        variable = self.all.setdefault(symbol, Variable(symbol, name, "dynamic", 0, align, units=[unit]))
        if variable.name == FRAME_SIZE:
            variable.name = name
        return variable

    def _add_aliases(self, unit: Unit) -> None:
        names = self.names[unit]
        for entity in unit.summary.globals:
            if unit.symbols[entity.name] not in self.aliases:
                continue
            base, offset = self.base_of(unit.symbols[entity.name])
            if unit.symbols.get(base.name) == base and base.name in names:
                names[entity.name] = names[base.name][0], offset
            elif base in self._stored:
                variable = self.all.get(base)
                if variable is None or variable.kind != "static" or variable.address is not None:
                    raise LowerError(
                        f"{unit.name} uses @{entity.name}, an alias of @{base.name} in {self._stored[base][1].name}; "
                        "across modules, only an alias of an ordinary LDS variable without an address can be lowered"
                    )
                variable.has_foreign_alias = True
                names[entity.name] = variable, offset
            if entity.name in names and (entity.alias_of is None or entity.linkage in REPLACEABLE_LINKAGES):
                names[entity.name][0].has_untraced_name = True

    def _add_column(self, unit: Unit, column: Record) -> None:
        if column.kind == "stride":
            return
        symbol = Symbol(column.scope, column.name)
        kind: VariableKind = "dynamic" if column.kind == "dynamic" else "slice" if column.kind == "slice" else "static"
        variable = self.all.setdefault(symbol, Variable(symbol, column.name, kind, column.size, column.align))
        if variable.size != column.size:
            raise LowerError(
                f"@{column.name} had {column.size} bytes when {unit.name} was lowered, not {variable.size}"
            )
        if variable.has_table and column.scope and kind != "dynamic":
            raise LowerError(
                f"two tables in {unit.name} are for internal variables named @{column.name}, "
                f"and their records do not tell them apart; {LOWER_THE_ORIGINALS}"
            )
        variable.has_table = True
