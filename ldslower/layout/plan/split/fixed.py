"""Describes the variables that keep a symbol of their own in one module: the fixed, the pinned, and their aliases."""

from ldslower.formats.plans import Fixed, Place
from ldslower.formats.records import tag_of
from ldslower.ir.lexer import name_for, unquote
from ldslower.layout.link.symbols import Unit
from ldslower.layout.link.variables import Variable
from ldslower.layout.plan.settle import alignment_at
from ldslower.layout.plan.split.whole import Whole


class FixedPlanner:
    """Works out one module's fixed variables, pins and aliases. It leaves out those that no kernel reaches."""

    def __init__(self, whole: Whole, unit: Unit) -> None:
        self._whole = whole
        self._unit = unit
        self._storage = {entity.name: entity.storage for entity in unit.summary.globals}
        # A module of another program may have the same file name, and so the same scope. This tag tells the two apart.
        self._own_tag = tag_of([unit.scope, *unit.symbols])
        names = whole.program.names[unit]
        self._reached = {name: found for name, found in names.items() if found[0] in whole.reached_variables}
        self._own = [variable for name, (variable, _) in self._reached.items() if name == variable.symbol.name]
        self.fixed = {one: self._fixed(one) for one in self._own if one in whole.addressing.fixed}
        self.fixed.update((one, pinned) for one in self._own if (pinned := self._pinned_elsewhere(one)))

    @property
    def pins(self) -> tuple[str, ...]:
        pinned = (one for one in self._own if one.address is not None and one.kind == "static")
        return tuple(one.symbol.name for one in pinned if one not in self.fixed)

    @property
    def aliases(self) -> tuple[Place, ...]:
        return tuple(
            Place(name, "global", offset=offset, base=one.symbol.name, align=self.fixed.get(one, one).align)
            for name, (one, offset) in self._reached.items()
            if name != one.symbol.name and (one in self.fixed or _is_pinned(one))
        )

    def _fixed(self, variable: Variable) -> Fixed:
        whole, name = self._whole, variable.symbol.name
        address = whole.addressing.fixed[variable]
        if variable.kind == "barrier":
            return Fixed(name, address, variable.align)
        external = ""
        if len(whole.program.units) > 1 and self._unit.summary.machine.system in ("amdhsa", "amdpal"):
            external = name_for(f"{unquote(name)}.{self._own_tag}") if variable.symbol.scope else name
        wanted = variable.item.super_aligned() if whole.planning.super_align else variable.item
        return Fixed(name, address, alignment_at(address, wanted.align), external, self._missing_size(variable))

    def _pinned_elsewhere(self, variable: Variable) -> Fixed | None:
        """Each module is compiled alone, so each must know the address that another module pins."""
        name, address = variable.symbol.name, variable.address
        storage = self._storage[name]
        if address is None or variable.kind == "dynamic" or storage is None or storage.address is not None:
            return None
        return Fixed(name, address, alignment_at(address, storage.align), size=self._missing_size(variable))

    def _missing_size(self, variable: Variable) -> int:
        storage = self._storage[variable.symbol.name]
        return variable.size if storage and not storage.size else 0


def _is_pinned(variable: Variable) -> bool:
    return variable.address is not None and variable.kind != "dynamic"
