"""Which versions of its functions a module needs once some pointers that it passes are LDS pointers.

A callee gets one version for each set of parameters that change type. Versions that nothing calls are not made, and
llc-19 crashes on an internal function that nothing calls. So where no use of an internal original is left, one of the
versions takes its place and its name. Its number, its comdat and the metadata that mentions it then stay valid.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from ldslower.analysis.pointers import Pointers
from ldslower.formats.allocas import Slot
from ldslower.graphs import breadth_first
from ldslower.ir import types
from ldslower.ir.entities import LOCAL_LINKAGES, Function
from ldslower.ir.instructions import Instruction


@dataclass(frozen=True)
class Version:
    """A function in which the parameters at these positions are LDS pointers. With none, it is the original."""

    function: Function
    parameters: frozenset[int] = frozenset()


class Versions:
    """The versions that follow from a module's promoted allocas. It only reads the module."""

    def __init__(self, pointers: Pointers, slots: Mapping[Function, Sequence[Slot]], traps: Collection[str]) -> None:
        """`traps` are the functions that lose their bodies, and so call nothing."""
        self._pointers = pointers
        self._slots = slots
        self.calls: dict[Version, dict[Instruction, Version]] = {}
        """For each version, the calls in it that go to another version than the original."""
        pending = [Version(function) for function in slots]
        for version in pending:
            if version not in self.calls:
                self.calls[version] = self._redirected_calls(version)
                pending += self.calls[version].values()
        self.in_place: dict[Function, Version] = {}
        """The version that stands where the function stood, under its name."""
        live = self._live(frozenset(traps))
        self.needed = [version for version in self.calls if version in live]
        for version in self.needed:
            original = Version(version.function)
            self.in_place.setdefault(version.function, original if original in live else version)

    def roots(self, version: Version) -> list[str]:
        """The allocas and parameters that become LDS pointers."""
        allocas = [slot.alloca for slot in self._slots.get(version.function, ())]
        return allocas + [version.function.parameters[position].name for position in sorted(version.parameters)]

    def _redirected_calls(self, version: Version) -> dict[Instruction, Version]:
        positions: dict[Instruction, set[int]] = defaultdict(set)
        for root in self.roots(version):
            for use in self._pointers.of_local(version.function, root).uses:
                if use.role == "argument" and use.value.type.space == types.PRIVATE:
                    positions[use.instruction].add(use.position)
        functions = self._pointers.module.functions
        return {call: Version(functions[call.callee or ""], frozenset(found)) for call, found in positions.items()}

    def _live(self, traps: frozenset[str]) -> set[Version]:
        module = self._pointers.module
        copied = {version.function.name: version.function for version in self.calls if version.parameters}
        if not copied:
            return set(self.calls)
        listed = {found.name for variable in module.variables.values() for found in variable.references}
        starts = [
            Version(function)
            for name, function in module.functions.items()
            if name not in traps and (name not in copied or name in listed or function.linkage not in LOCAL_LINKAGES)
        ]

        def successors(version: Version) -> list[Version]:
            calls = self.calls.get(version, {})
            redirected = {call.parts.callee.span[0] for call in calls if call.parts.callee}
            others = [found.name for found in version.function.references if found.start not in redirected]
            return [*calls.values(), *(Version(copied[name]) for name in others if name in copied)]

        return set(breadth_first(starts, successors))
