"""Finds `amdgpu-no-*` attributes that are untrue. The backend then leaves out a register that is read."""

from collections import deque
from collections.abc import Iterator, Mapping
from functools import cached_property, partial

from ldslower.check.reach import Reach
from ldslower.check.rules import Fault, via
from ldslower.check.uses import Node, Uses, path_names
from ldslower.ir.entities import Function
from ldslower.ir.instructions import CALLS
from ldslower.ir.module import Module

_PREFIX = "amdgpu-no-"
_INPUTS = (
    *(f"{kind}.id.{axis}" for kind in ("workitem", "workgroup", "cluster") for axis in "xyz"),
    *("lds.kernel.id", "dispatch.ptr", "dispatch.id", "queue.ptr", "implicitarg.ptr"),
)
_CLAIMS = {f"llvm.amdgcn.{name}": _PREFIX + name.replace(".", "-") for name in _INPUTS}
# A kernel always receives these, and LLVM's attributor marks kernels that read them.
_FREE_IN_KERNELS = frozenset(f"{_PREFIX}{kind}-id-x" for kind in ("workitem", "workgroup", "cluster"))
_MOST_GROUPS_TO_SEEK = 64


def _signs_of_claims(module: Module) -> list[str]:
    """A body that contains none of these has no call site with a claim."""
    groups = [
        group
        for group in module.groups.spans
        if any(member.key.startswith(_PREFIX) for member in module.groups.members(group))
    ]
    return [_PREFIX, *(groups if len(groups) <= _MOST_GROUPS_TO_SEEK else ["#"])]


class Claims:
    def __init__(self, uses: Uses, kernels: list[Function]) -> None:
        self._uses = uses
        self._kernels = kernels
        held = {node: {name: None for name in names if name in _CLAIMS} for node, names in uses.intrinsics.items()}
        self._reach = Reach(uses.graph, held)

    @cached_property
    def _kernel_above(self) -> dict[Node, str]:
        """For each node that some kernel reaches, the nearest such kernel."""
        above: dict[Node, str] = {kernel: kernel.name for kernel in self._kernels}
        pending = deque(above)
        while pending:
            node = pending.popleft()
            for successor in self._uses.graph.successors(node):
                if successor not in above:
                    above[successor] = above[node]
                    pending.append(successor)
        return above

    def _path(self, function: Function, start: Node, intrinsic: str) -> tuple[str, ...]:
        return path_names([function, *self._reach.path(start, intrinsic)])

    def _untrue(self, function: Function, who: str, start: Node, attributes: Mapping[str, str]) -> Iterator[Fault]:
        for intrinsic in self._reach.facts(start):
            claim = _CLAIMS[intrinsic]
            if claim in attributes and not (start is function and function.is_kernel and claim in _FREE_IN_KERNELS):
                path = via(partial(self._path, function, start, intrinsic))
                message = f'{who} has "{claim}" but reaches @{intrinsic}{path}'
                yield Fault("attribute", self._kernel_above.get(function, ""), message)

    def faults_in(self, module: Module) -> Iterator[Fault]:
        program, signs = self._uses.program, _signs_of_claims(module)
        for function in module.functions.values():
            name = f"@{program.label(function)}"
            yield from self._untrue(function, name, function, function.attributes)
            if not program.is_live(function) or not any(map(self._reach.facts, self._uses.graph.successors(function))):
                continue
            if not any(map(function.may_contain, signs)):
                continue
            for call in self._uses.bodies[function].instructions:
                if call.opcode in CALLS and any(key.startswith(_PREFIX) for key in call.call_attributes):
                    for callee in self._uses.callees(function, call):
                        yield from self._untrue(function, f"a call in {name}", callee, call.call_attributes)
