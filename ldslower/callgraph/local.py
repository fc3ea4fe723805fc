"""The direct calls within one module, for the analyses that run before modules are linked."""

from collections import defaultdict

from ldslower.caching import cached_property
from ldslower.ir.body import Bodies
from ldslower.ir.entities import LOCAL_LINKAGES, REPLACEABLE_LINKAGES, Function, Reference
from ldslower.ir.instructions import Instruction
from ldslower.ir.module import Module

CallSite = tuple[Function, Instruction]
"""A direct call, after the function that holds it."""

MOST_CALL_DEPTH = 24
"""How deep any analysis follows calls. What lies deeper gets the worst answer."""


def visible_function(module: Module, name: str | None) -> Function | None:
    """The function of that name, if no link can replace its body by one that behaves differently."""
    function = module.functions.get(name or "")
    if function is None or not function.is_definition or function.linkage in REPLACEABLE_LINKAGES:
        return None
    return function


class Callers:
    """Says who calls a module's functions, and whether anyone else might."""

    def __init__(self, module: Module, bodies: Bodies) -> None:
        self._module = module
        self._bodies = bodies

    @cached_property
    def _mentions(self) -> dict[str, list[tuple[Function | None, Reference]]]:
        mentions: dict[str, list[tuple[Function | None, Reference]]] = defaultdict(list)
        for function in self._module.functions.values():
            for reference in function.references:
                mentions[reference.name].append((function, reference))
        for variable in self._module.variables.values():
            for reference in variable.references:
                mentions[reference.name].append((None, reference))
        return mentions

    def of(self, name: str) -> list[CallSite]:
        """The calls that name it as their callee."""
        return [site for mention in self._mentions.get(name, ()) if (site := self._site(*mention))]

    def _site(self, user: Function | None, reference: Reference) -> CallSite | None:
        if user is None or not reference.called or not user.is_definition:
            return None
        call = self._bodies[user].containing(reference.start)
        return (user, call) if call is not None and call.callee == reference.name else None

    def is_address_taken(self, name: str) -> bool:
        return not all(
            self._site(user, reference) or (user and user.is_definition and self._is_debug(user, reference))
            for user, reference in self._mentions.get(name, ())
        )

    def _is_debug(self, user: Function, reference: Reference) -> bool:
        holder = self._bodies[user].containing(reference.start)
        return holder is not None and holder.opcode == "#dbg"

    def are_all_known(self, function: Function) -> bool:
        """Is a kernel entered only by a launch, and any other function only by the calls that `of` lists?"""
        if function.is_kernel:
            return not self.of(function.name)
        is_internal = function.linkage in LOCAL_LINKAGES and not function.is_shader
        return is_internal and not self.is_address_taken(function.name)
