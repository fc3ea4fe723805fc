"""Several modules taken as linked: which definition each name stands for."""

from collections.abc import Mapping
from typing import TypeAlias

from ldslower.check.rules import Fault
from ldslower.ir.entities import LOCAL_LINKAGES, Function, Variable
from ldslower.ir.module import Module

Entity: TypeAlias = Function | Variable

_STRONG, _WEAK, _COPY, _DECLARED = range(4)
_REPLACEABLE = frozenset({"weak", "linkonce"})
_INLINABLE = frozenset({"linkonce_odr", "weak_odr", "available_externally"})


def _rank(entity: Entity) -> int:
    if not entity.is_definition:
        return _DECLARED
    if entity.linkage == "available_externally":
        return _COPY
    return _STRONG if entity.linkage == "external" and not entity.in_comdat else _WEAK


def _is_alias(entity: Entity) -> bool:
    return isinstance(entity, Variable) and entity.is_alias


class Program:
    """Resolves names as a linker would that is given the modules in this order."""

    def __init__(self, modules: Mapping[str, Module]) -> None:
        self.modules = modules
        self.files: dict[Entity, str] = {}
        """Every entity, in the order of the files and of their text."""
        self.faults: list[Fault] = []
        self.rivals: dict[str, list[Entity]] = {}
        """The weak definitions of a function or alias, where they may differ and only the order chooses one."""
        self._winners: dict[str, Entity] = {}
        self._behind: dict[Entity, tuple[Entity, ...]] = {}
        for file, module in modules.items():
            entities: list[Entity] = [*module.variables.values(), *module.functions.values()]
            self.files.update(dict.fromkeys(entities, file))
        if len(modules) > 1:
            for entity in self.files:
                if entity.linkage not in LOCAL_LINKAGES and entity.linkage != "appending":
                    self._offer(entity)

    def _offer(self, entity: Entity) -> None:
        rival = self._winners.setdefault(entity.name, entity)
        if rival is entity:
            return
        if _rank(entity) < _rank(rival):
            self._winners[entity.name] = entity
            self.rivals.pop(entity.name, None)
        elif _rank(entity) == _rank(rival) == _WEAK:
            is_code = isinstance(entity, Function) or entity.is_alias
            if is_code and not _REPLACEABLE.isdisjoint((entity.linkage, rival.linkage)):
                self.rivals.setdefault(entity.name, [rival]).append(entity)
        elif _rank(entity) == _rank(rival) == _STRONG:
            message = f"@{entity.name} is defined in both {self.files[rival]} and {self.files[entity]}"
            self.faults.append(Fault("symbol", "", message))

    def module_of(self, entity: Entity) -> Module:
        return self.modules[self.files[entity]]

    def winner(self, entity: Entity) -> Entity:
        """The definition that the linker keeps, or the first declaration when there is none."""
        rival = self._winners.get(entity.name, entity)
        return entity if rival is entity or entity.linkage in LOCAL_LINKAGES else rival

    def is_live(self, entity: Entity) -> bool:
        """Can this body or initializer be used? A copy that loses the link may have been inlined before it."""
        return entity.is_definition and (self.winner(entity) is entity or entity.linkage in _INLINABLE)

    def label(self, entity: Entity) -> str:
        """Its name, with its file where several files could have that name."""
        return f"{entity.name} of {self.files[entity]}" if len(self.modules) > 1 else entity.name

    def _named(self, user: Entity, name: str) -> list[Entity]:
        module = self.module_of(user)
        entity = module.functions.get(name) or module.variables.get(name)
        return [entity] if entity else []

    def mentioned(self, user: Entity, name: str) -> tuple[Entity, ...]:
        """What `@name` stands for in the module of `user`, looking through aliases."""
        for entity in self._named(user, name):
            if entity not in self._behind:
                self._behind[entity] = self._through_aliases(entity)
            return self._behind[entity]
        return ()

    def _through_aliases(self, start: Entity) -> tuple[Entity, ...]:
        found: list[Entity] = []
        pending, seen = [start], set()
        while pending:
            entity = pending.pop()
            if entity in seen:
                continue
            seen.add(entity)
            winner = self.winner(entity)
            if entity in self._behind:
                found += self._behind[entity]
            elif winner is not entity and (_is_alias(entity) or _is_alias(winner)):
                pending.append(winner)
            elif _is_alias(entity):
                pending += [one for reference in entity.references for one in self._named(entity, reference.name)]
            else:
                found.append(entity)
        return tuple(dict.fromkeys(found))
