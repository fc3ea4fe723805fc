"""Resolves each module's names to the program's symbols, and refuses what a linker would refuse."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from ldslower.errors import LOWER_THE_ORIGINALS, LowerError
from ldslower.formats.records import is_marker, tag_of
from ldslower.formats.summaries import FunctionSummary, GlobalSummary, ModuleSummary
from ldslower.ir.entities import LOCAL_LINKAGES, REPLACEABLE_LINKAGES

ALL_ALIKE = frozenset({"weak_odr", "linkonce_odr", "available_externally", "appending"})


class Symbol(NamedTuple):
    """A name as the whole program knows it."""

    scope: str
    """Empty for what all modules can name; otherwise the tag of one module."""
    name: str


@dataclass(eq=False)
class Unit:
    """One module of the program."""

    summary: ModuleSummary
    scope: str
    symbols: dict[str, Symbol] = field(default_factory=dict)
    overridden: set[str] = field(default_factory=set)
    """Its weak definitions that a strong one elsewhere replaces."""

    @property
    def name(self) -> str:
        return self.summary.name

    def symbol_of(self, function: FunctionSummary) -> Symbol:
        """Each module's copy of a kernel has its own frame, and so its own symbol."""
        return Symbol(self.scope, function.name) if function.kernel else self.symbols[function.name]


def resolve(summaries: Sequence[ModuleSummary]) -> list[Unit]:
    """The units in the order of their names, so that the order of the arguments does not matter."""
    if any(summary.is_sanitized for summary in summaries):
        # The kernels of a sanitized module are not summarised and may reach anything, so all modules are left alone.
        summaries = [replace(one, is_sanitized=True, globals=(), functions=(), tables=()) for one in summaries]
    units = [
        Unit(summary, scope_of(summary, len(summaries))) for summary in sorted(summaries, key=lambda one: one.name)
    ]
    _check_targets(units)
    _check_shared_layouts(units)
    definitions: dict[str, list[tuple[Unit, FunctionSummary | GlobalSummary]]] = defaultdict(list)
    for unit in units:
        for entity in unit.summary.entities:
            is_local = entity.linkage in LOCAL_LINKAGES or is_marker(entity.name)
            unit.symbols[entity.name] = Symbol(unit.scope if is_local or entity.name.isdigit() else "", entity.name)
            if entity.is_definition and not unit.symbols[entity.name].scope:
                definitions[entity.name].append((unit, entity))
    for name, found in definitions.items():
        strong = [(unit, entity) for unit, entity in found if entity.linkage not in REPLACEABLE_LINKAGES | ALL_ALIKE]
        if len(strong) > 1 and not all(entity.in_comdat for _, entity in strong):
            raise LowerError(f"@{name} is defined in both {strong[0][0].name} and {strong[1][0].name}")
        for unit, entity in found if strong else ():
            if entity.linkage in REPLACEABLE_LINKAGES:
                unit.overridden.add(name)
    for unit in units:
        # An alias stands for its own module's body, even when the body's name goes to another definition.
        aliased = {entity.alias_of[0] for entity in unit.summary.globals if entity.alias_of}
        unit.overridden -= {function.name for function in unit.summary.functions} & aliased
    return units


def scope_of(summary: ModuleSummary, count: int) -> str:
    """A tag that differs from those of modules lowered apart from this one, and from its own earlier lowerings.

    Among several modules it comes from little, so that most edits leave the other modules' plans alone. A file's name
    is not enough, as two folders may have the same one. But no two modules of one link define the same strong symbol.
    """
    names = [entity.name for entity in summary.entities]
    if count > 1:
        exported = [one for one in summary.entities if one.is_definition and one.linkage not in LOCAL_LINKAGES]
        strong = [entity.name for entity in exported if entity.linkage == "external" and not entity.in_comdat]
        names = [summary.name, *(strong[:1] or (entity.name for entity in exported))]
    earlier = {record.scope for table in summary.tables for record in table.columns}
    earlier.update(record.scope for one in summary.functions if one.kernel for record in one.kernel.records)
    return tag_of([*names, *sorted(earlier)])


def _check_shared_layouts(units: list[Unit]) -> None:
    owners = list({layout: unit.name for unit in units for layout in unit.summary.shared_layouts}.values())
    if len(owners) > 1:
        where = " and ".join(dict.fromkeys(owners[:2]))
        raise LowerError(
            f"unrelated variables have the same bytes of @llvm.amdgcn.module.lds in {where}, "
            f"as their modules were lowered apart; {LOWER_THE_ORIGINALS}"
        )


def _check_targets(units: list[Unit]) -> None:
    by_processors: dict[tuple[str, ...], Unit] = {}
    for previous, unit in zip([None, *units], units, strict=False):
        summary = unit.summary
        if previous and previous.name == unit.name:
            raise LowerError(f"two modules are named {unit.name}; rename one of them")
        if previous and previous.summary.machine.system != summary.machine.system:
            triples = previous.summary.machine.triple, summary.machine.triple
            raise LowerError(f"{previous.name} is for {triples[0]}, but {unit.name} is for {triples[1]}")
        for processors, other in by_processors.items():
            if summary.processors and set(processors).isdisjoint(summary.processors):
                raise LowerError(f"{other.name} is for {processors[0]}, but {unit.name} is for {summary.processors[0]}")
        if summary.processors:
            by_processors.setdefault(summary.processors, unit)
