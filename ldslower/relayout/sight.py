"""Finds every access to a set of variables, or the reason why that cannot be done."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from ldslower.amdgpu import intrinsics
from ldslower.amdgpu.target import Machine, shape_for
from ldslower.analysis.bounds import Ranges
from ldslower.analysis.claims import attribute_claims
from ldslower.analysis.differences import are_only_differences, is_constant_address, is_conversion
from ldslower.analysis.module import Analyses
from ldslower.analysis.offsets import AT_START, Located, PointerOffsets, Sum
from ldslower.analysis.pointers import Use, Web
from ldslower.decisions import Reason, because
from ldslower.ir import types
from ldslower.ir.entities import LOCAL_LINKAGES, Function, Variable
from ldslower.ir.instructions import ACCESSES, Instruction
from ldslower.ir.lexer import name_for, unquote
from ldslower.ir.operations import PASSING, claimed_alignment
from ldslower.ir.types import Type
from ldslower.ir.values import Value, base_and_offset
from ldslower.relayout.dynamic import dynamic_names, lds_parameters, why_not_alone
from ldslower.relayout.ownership import users_of, why_none_is_owned, why_not_owned

_COPIES = (*intrinsics.MEMCPY, *intrinsics.MEMMOVE, *intrinsics.MEMSET)
_OPENCL_TWIN = "__clang_ocl_kern_imp_"
_MOST_VERSIONS = 500


class ObstacleError(Exception):
    """Why a variable keeps its layout."""

    def __init__(self, reason: Reason | str) -> None:
        super().__init__(reason)
        self.reason = because("{}", reason)


@dataclass(frozen=True)
class SeenAccess:
    """One operand through which `size` adjacent bytes are read or written."""

    use: Use
    located: Located
    size: int
    align: int
    """The alignment that it claims. No proof rests on that."""
    is_atomic_or_volatile: bool
    least_part: int
    """It may be split into parts that are multiples of so many bytes."""

    @property
    def is_copy(self) -> bool:
        """Is it a copy or a fill?"""
        return self.use.instruction.opcode not in ACCESSES


@dataclass(frozen=True)
class FamilyVersion:
    """A function, and which of its parameters point into the variables. With any, it stands for a copy."""

    function: Function
    entries: tuple[tuple[int, int], ...] = ()
    """Each parameter's position, and the proved alignment of its offset into the variable, or `AT_START`."""
    may_be_given_null: bool = False


@dataclass
class View:
    """What one version does with the variables."""

    web: Web
    offsets: PointerOffsets
    variables: Collection[str]
    """The globals at which the web starts."""
    accesses: list[SeenAccess] = field(default_factory=list)
    calls: dict[Instruction, FamilyVersion] = field(default_factory=dict)


@dataclass(frozen=True)
class Family:
    """Variables that must all get the same remap, and all that is done with them."""

    names: tuple[str, ...]
    """A kernel's name stands for its dynamic LDS and its LDS arguments."""
    views: dict[FamilyVersion, View]
    size: int | None
    """That of the largest variable, or None if launches decide it."""

    @property
    def accesses(self) -> Iterator[SeenAccess]:
        return (access for view in self.views.values() for access in view.accesses)


class Sight:
    """Finds the families of one module's variables, and the accesses to each."""

    def __init__(self, analyses: Analyses, machine: Machine, unshared: Collection[str] = ()) -> None:
        """See `why_not_owned` for `unshared`."""
        self.analyses = analyses
        self.module = analyses.module
        self._machine = machine
        self._unshared = unshared
        self._ranges: dict[Function, Ranges] = {}

    @cached_property
    def _obstacle_to_all(self) -> Reason | None:
        return why_none_is_owned(self.analyses)

    def family_of(self, names: Collection[str]) -> Family:
        """These variables, and those that a pointer into them may be in as well. Raises `ObstacleError`."""
        if self._obstacle_to_all:
            raise ObstacleError(self._obstacle_to_all)
        if all(name in self.module.functions for name in names):
            return self._dynamic_family(sorted(names))
        members = set(names)
        while True:
            for name in sorted(members):
                if reason := why_not_owned(self.analyses, self.module.variables[name], self._unshared):
                    tied = because("a pointer may be in it or in @{}, and {}", name, reason)
                    raise ObstacleError(reason if name in names else tied)
            joining: set[str] = set()
            views = self._views(users_of(self.analyses, members), sorted(members), joining)
            if not joining:
                size = max(self.module.variables[name].tail.type.size for name in members)
                return Family(tuple(sorted(members)), views, size)
            members |= joining

    @cached_property
    def _named_by_code(self) -> set[str]:
        users: list[Function | Variable] = [one for one in self.module.variables.values() if one.is_alias]
        users += self.module.functions.values()
        return {found.name for user in users for found in user.references}

    def _dynamic_family(self, names: list[str]) -> Family:
        kernels, joining = [self.module.functions[name] for name in names], set[str]()
        for kernel in kernels:
            if kernel.name in self._named_by_code:
                raise ObstacleError("the kernel may also be called as a function")
            if lds_parameters(kernel) and self._may_be_called_elsewhere(kernel):
                raise ObstacleError("another module may call the kernel, and pass it LDS (see --whole-program)")
            if reason := why_not_alone(self.analyses, kernel, self._machine.system):
                raise ObstacleError(reason)
        variables = sorted({name for kernel in kernels for name in dynamic_names(self.module, kernel)})
        views = self._views(kernels, variables, joining, is_dynamic=True)
        if joining:
            raise ObstacleError(because("a pointer may be in it or in the static variable @{}", min(joining)))
        return Family(tuple(names), views, None)

    def _may_be_called_elsewhere(self, kernel: Function) -> bool:
        """Since LLVM 21 no code may call a kernel, and clang gives each OpenCL kernel a function to call instead."""
        has_twin = name_for(_OPENCL_TWIN + unquote(kernel.name)) in self.module.functions
        return not (has_twin or kernel.linkage in LOCAL_LINKAGES or kernel.name in self._unshared)

    def _views(
        self, users: list[Function], names: list[str], joining: set[str], is_dynamic: bool = False
    ) -> dict[FamilyVersion, View]:
        """Stops early once it has added to `joining`."""
        views: dict[FamilyVersion, View] = {}
        pending = [FamilyVersion(function) for function in users]
        for version in pending:
            if version in views:
                continue
            if len(views) > _MOST_VERSIONS + len(users) * is_dynamic:
                raise ObstacleError(because("too many functions are given its address"))
            parameters = version.function.parameters
            given = {parameters[position].name: align for position, align in version.entries}
            if is_dynamic and version.function.is_kernel:
                given = {parameter.name: AT_START for parameter in lds_parameters(version.function)}
            web = self._web(version.function, names, given)
            joining.update(self._others_in(version.function, web, names))
            if joining:
                break
            views[version] = self._view(version, web, names, given)
            pending += views[version].calls.values()
        return views

    def _web(self, function: Function, names: list[str], parameters: Collection[str]) -> Web:
        pointers = self.analyses.pointers
        mentioned = {reference.name for reference in function.references}
        webs = [pointers.of_global(function, name) for name in names if name in mentioned]
        webs += (pointers.of_local(function, name) for name in parameters)
        uses = {(use.instruction.index, use.position): use for web in webs for use in web.uses}
        return Web(frozenset().union(*(web.names for web in webs)), tuple(uses[key] for key in sorted(uses)))

    def _others_in(self, function: Function, web: Web, names: list[str]) -> Iterator[str]:
        """The further variables that the web's phis and selects may point into."""
        facts = self.analyses.facts(function)
        for use in web.uses:
            if use.role == "derive" and use.instruction.opcode in PASSING and _may_be_elsewhere(use.instruction, web):
                pointers = (value for value in use.instruction.operands if value.type.space is not None)
                roots = (origin.root for pointer in pointers for origin in facts.origins(pointer))
                named = (self.module.variables.get(root.name) for root in roots if root.kind == "global")
                others = [one.name for one in named if one and one.is_lds and one.name not in names]
                if not others:
                    raise ObstacleError(because("a pointer in @{} may be in it or in other memory", function.name))
                yield from others

    def _view(self, version: FamilyVersion, web: Web, names: list[str], given: dict[str, int]) -> View:
        """`given` has the parameters that point into the variables, as `PointerOffsets` takes them."""
        function = version.function
        if function.is_shader:
            raise ObstacleError(because("the graphics shader @{} uses it", function.name))
        view = View(web, PointerOffsets(self._ranges_of(function), given), names)
        integers = {use for use in web.uses if is_conversion(use) or is_constant_address(use.value, names)}
        # A difference from a null pointer would reveal the address itself.
        has_null = any(self._may_be_null(version, use.value) for use in integers if is_conversion(use))
        if has_null or (integers and not are_only_differences(self.analyses.flow(function), web, names)):
            raise ObstacleError(because("its address is turned into an integer in @{}", function.name))
        for use in web.uses:
            if use not in integers and (reason := self._why_not(function, use, web)):
                raise ObstacleError(because("{} in @{}", reason, function.name))
        entries: dict[Instruction, list[tuple[int, int]]] = {}
        for use in web.uses:
            if use.role == "argument":
                offset = view.offsets.of(use.value).offset
                align = AT_START if offset == Sum() else offset.alignment
                entries.setdefault(use.instruction, []).append((use.position, align))
            elif use.role in ("read", "write", "update"):
                view.accesses.append(_access(use, view.offsets.of(use.value)))
        for call, listed in entries.items():
            gives_null = any(self._may_be_null(version, call.operands[position]) for position, _ in listed)
            view.calls[call] = FamilyVersion(self.module.functions[call.callee or ""], tuple(listed), gives_null)
        return view

    def _may_be_null(self, version: FamilyVersion, pointer: Value) -> bool:
        roots = (origin.root for origin in self.analyses.facts(version.function).origins(pointer))
        return any(root.is_null or (root.kind == "local" and version.may_be_given_null) for root in roots)

    def _ranges_of(self, function: Function) -> Ranges:
        if function not in self._ranges:
            shape = shape_for(self._machine, function.attributes, function.required_sizes)
            self._ranges[function] = Ranges(self.analyses.facts(function), shape if function.is_kernel else None)
        return self._ranges[function]

    def _why_not(self, function: Function, use: Use, web: Web) -> Reason | None:
        instruction = use.instruction
        if use.role in ("escape", "return"):
            return use.escape_reason
        if use.value.type.kind != "pointer" or use.value.type.space not in (types.LDS, types.FLAT):
            return because("its address becomes a {}", use.value.type)
        if use.role == "compare" or instruction.opcode in (*ACCESSES, *PASSING):
            return None
        if instruction.opcode == "getelementptr":
            is_vector = any(index.type.kind == "vector" for index in instruction.operands)
            return because("it is accessed through a vector of pointers") if is_vector else None
        if use.role == "argument":
            return self._why_not_followed(function, use, web)
        if intrinsics.stem_of(instruction.callee) in _COPIES and instruction.opcode == "call":
            has_length = (instruction.operands[2].integer or 0) > 0
            return None if has_length else because("@{} has no fixed length", instruction.callee)
        if use.role == "marker" and (instruction.callee or "").startswith(intrinsics.LIFETIME_MARKER):
            return None
        return use.escape_reason

    def _why_not_followed(self, caller: Function, use: Use, web: Web) -> Reason | None:
        callee = self.module.functions[use.instruction.callee or ""]
        if use.instruction.name in web.names:
            return because("its address comes back from @{}", callee.name)
        # These attributes describe the bytes at the pointer, or have them copied, so a remap would break them. The
        # rewrite drops `initializes` itself.
        claims = attribute_claims(use.value) | attribute_claims(callee.parameters[use.position])
        if claims := claims - {"noalias"}:
            return because("its address is given to @{} as {}", callee.name, min(claims))
        is_rigid = callee.is_variadic or callee.is_kernel or use.instruction.opcode != "call"
        if is_rigid or callee.has_keyword("indirectbr") or any(one.has_keyword("musttail") for one in (caller, callee)):
            return because("@{}, which cannot be copied, is given its address", callee.name)
        return None


def _may_be_elsewhere(merge: Instruction, web: Web) -> bool:
    """Might a phi or a select yield a pointer into other memory?

    C's null pointer does not count. That is the flat null, or a cast of it, whereas the null of LDS is address 0.
    """
    others = (base_and_offset(one) for one in merge.operands if one.type.space is not None and one not in web.values)
    return any(
        offset or not (base.is_undefined or (base.is_null and base.type.space == types.FLAT)) for base, offset in others
    )


def _access(use: Use, located: Located) -> SeenAccess:
    instruction = use.instruction
    if instruction.opcode not in ACCESSES:
        size, align = instruction.operands[2].integer or 0, claimed_alignment(use.value) or 1
        is_plain = all(value.type.space in (None, *types.PLAIN_SPACES) for value in instruction.operands)
        return SeenAccess(use, located, size, align, use.is_volatile, 1 if is_plain and not use.is_volatile else size)
    type = instruction.accessed_type
    is_atomic = use.role == "update" or bool(instruction.parts.ordering)
    least_part = type.store_size if is_atomic else _least_part(type)
    return SeenAccess(use, located, type.store_size, instruction.access_align, is_atomic or use.is_volatile, least_part)


def _least_part(type: Type) -> int:
    """Numbers, and vectors of them, can be split into bytes. A pointer must stay whole."""
    unit = type.elements[0] if type.kind == "vector" else type
    if unit.bits != 8 * unit.size or type.kind not in ("vector", "integer", "float"):
        return type.store_size
    return unit.size if unit.kind == "pointer" else 1
