"""Finds `amdgpu-no-*` attributes that are untrue. The backend then leaves out a register or argument that is read."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import NamedTuple

from ldslower.check.reach import Reach
from ldslower.check.rules import Fault, via
from ldslower.check.uses import Node, Uses, path_names
from ldslower.ir import metadata
from ldslower.ir.body import Body
from ldslower.ir.entities import Function
from ldslower.ir.instructions import CALLS
from ldslower.ir.module import Module
from ldslower.ir.values import index_steps

_PREFIX = "amdgpu-no-"
_INPUTS = (
    *(f"{kind}.id.{axis}" for kind in ("workitem", "workgroup", "cluster") for axis in "xyz"),
    *("lds.kernel.id", "dispatch.ptr", "dispatch.id", "queue.ptr", "implicitarg.ptr"),
)
_CLAIMS = {f"llvm.amdgcn.{name}": _PREFIX + name.replace(".", "-") for name in _INPUTS}
# A kernel always receives these, and LLVM's attributor marks kernels that read them.
_FREE_IN_KERNELS = frozenset(f"{_PREFIX}{kind}-id-x" for kind in ("workitem", "workgroup", "cluster"))

_IMPLICIT_ARGUMENTS = "llvm.amdgcn.implicitarg.ptr"
_ARGUMENT_BYTES = 8
_OFFSETS_IN_VERSION_4 = {"hostcall-ptr": 24, "default-queue": 32, "completion-action": 40, "multigrid-sync-arg": 48}
_OFFSETS = {
    "hostcall-ptr": 80,
    "multigrid-sync-arg": 88,
    "heap-ptr": 96,
    "default-queue": 104,
    "completion-action": 112,
    "queue-ptr": 200,
}


class Need(NamedTuple):
    """Something that a function reads, and the attribute that denies it."""

    claim: str
    what: str


def _argument_offsets(module: Module) -> dict[str, int]:
    """Where the implicit arguments lie, which depends on the version of the code object."""
    for flag in module.metadata.named("llvm.module.flags"):
        match module.metadata.fields(flag) if isinstance(flag, metadata.Node) else []:
            case [_, "amdhsa_code_object_version" | "amdgpu_code_object_version", int(version)] if version < 500:
                return _OFFSETS_IN_VERSION_4
    return _OFFSETS


def _implicit_loads(body: Body) -> Iterator[tuple[int, int]]:
    """The ranges of bytes that are loaded at constant offsets from the implicit arguments."""
    pending = [(call, 0) for call, name in body.calls.items() if name == _IMPLICIT_ARGUMENTS]
    # Unreachable code may define a value by itself.
    seen = set()
    while pending:
        pointer, offset = pending.pop()
        for user in body.users(pointer.name) if pointer.name else ():
            if user in seen or not user.parts.understood:
                continue
            seen.add(user)
            if user.opcode == "load":
                yield offset, offset + user.parts.type.store_size
            elif user.opcode in ("bitcast", "addrspacecast"):
                pending.append((user, offset))
            elif user.opcode == "getelementptr":
                step, variable = index_steps(user.parts.type, user.operands[1:])
                pending += [] if variable else [(user, offset + step)]


class Claims:
    """Compares the attributes of functions and calls with what they can reach, through function pointers too."""

    def __init__(self, uses: Uses, kernel_above: Mapping[Node, str]) -> None:
        self._uses = uses
        self._kernel_above = kernel_above
        self._reach = Reach(uses.graph, {node: dict.fromkeys(self._needs(node)) for node in uses.intrinsics})

    def _needs(self, node: Node) -> Iterator[Need]:
        names = self._uses.intrinsics[node]
        yield from (Need(_CLAIMS[name], f"@{name}") for name in names if name in _CLAIMS)
        if _IMPLICIT_ARGUMENTS in names and isinstance(node, Function):
            offsets = _argument_offsets(self._uses.program.module_of(node))
            for start, end in _implicit_loads(self._uses.bodies[node]):
                for name, offset in offsets.items():
                    if start < offset + _ARGUMENT_BYTES and offset < end:
                        yield Need(_PREFIX + name, f"a load of the implicit argument at offset {offset}")

    def _path(self, function: Function, start: Node, need: Need) -> tuple[str, ...]:
        return path_names([function, *self._reach.path(start, need)])

    def _untrue(self, function: Function, who: str, start: Node, attributes: Mapping[str, str]) -> Iterator[Fault]:
        for need in self._reach.facts(start):
            is_free = start is function and function.is_kernel and need.claim in _FREE_IN_KERNELS
            if need.claim in attributes and not is_free:
                path = via(partial(self._path, function, start, need))
                message = f'{who} has "{need.claim}" but reaches {need.what}{path}'
                yield Fault("attribute", self._kernel_above.get(function, ""), message)

    def faults_in(self, module: Module) -> Iterator[Fault]:
        program = self._uses.program
        for function in module.functions.values():
            # A launch goes by a kernel's definition, so only a call could act on what its declaration claims.
            if function.is_kernel and not function.is_definition and function.name not in module.called_names:
                continue
            name = f"@{program.label(function)}"
            yield from self._untrue(function, name, function, function.attributes)
            if not program.is_live(function) or not any(map(self._reach.facts, self._uses.graph.successors(function))):
                continue
            if not function.may_have_call_attributes:
                continue
            for call in self._uses.bodies[function].instructions:
                if call.opcode in CALLS and any(key.startswith(_PREFIX) for key in call.call_attributes):
                    for callee in self._uses.callees(function, call):
                        yield from self._untrue(function, f"a call in {name}", callee, call.call_attributes)
