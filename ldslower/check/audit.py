"""Audits lowered modules, ours or LLVM's, from their IR alone.

The audit shares no analysis with the planner, so that one mistake cannot hide in both:

1. `linking` resolves names across the modules as a linker would.
2. `uses` lists what each function and initializer uses by itself, and `reach` closes that over the graph.
3. `frames` reads back each kernel's layout, and `rules` judges it.
4. `claims` compares `amdgpu-no-*` attributes with the intrinsics and implicit arguments that are reached.
5. `waits` looks for direct-to-LDS loads that our alias scopes hide from llc.

Beyond the kinds of `rules.judge` it reports `record` (our metadata contradicts the module), `attribute`, `symbol`
and `wait`.

It takes three things on trust: that accesses stay inside their variables, that members recorded as sharing bytes
are never live together, and that an address written as a plain number is right. Constant LDS, shaders and modules
with AddressSanitizer kernels are left alone, as LLVM leaves them.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial

from ldslower.amdgpu.target import Machine
from ldslower.check.claims import Claims
from ldslower.check.frames import Frame, Globals
from ldslower.check.linking import Entity, Program
from ldslower.check.reach import Reach
from ldslower.check.rules import Fault, via
from ldslower.check.uses import Mention, Uses, path_names
from ldslower.check.waits import Waits
from ldslower.formats import records
from ldslower.ir.entities import Function, Variable
from ldslower.ir.module import Module

_CONSTRUCTOR_LISTS = {
    "llvm.global_ctors": ("amdgcn.device.init", "constructor"),
    "llvm.global_dtors": ("amdgcn.device.fini", "destructor"),
}
_TRAP = ["llvm.trap", "unreachable"]


def _kernels(module: Module) -> list[Function]:
    return [function for function in module.functions.values() if function.is_definition and function.is_kernel]


def _is_llvms_to_lower(module: Module) -> bool:
    if module.metadata.named(records.LEFT_TO_LLVM) and not records.version_of(module):
        return True
    return any("sanitize_address" in kernel.attributes for kernel in _kernels(module))


def audit(modules: Mapping[str, Module], machine: Machine) -> list[Fault]:
    """Every fault of the modules, taken as linked. The keys are file names.

    Where the order of the link chooses among weak definitions that a kernel reaches, each of them is tried.
    """
    for module in modules.values():
        records.check_version(module)
    link = _Link(modules, machine)
    faults = dict.fromkeys(link.faults())
    contests = link.contests()
    faults.update(dict.fromkeys(link.traps_among(contests)))
    for file in dict.fromkeys(link.program.files[loser] for rivals in contests for loser in rivals[1:]):
        for fault in _Link({file: modules[file], **modules}, machine).faults():
            if fault not in faults:
                faults[replace(fault, message=f"{fault.message}, if {file} is linked first")] = None
    return list(faults)


class _Link:
    """The modules, linked in one order."""

    def __init__(self, modules: Mapping[str, Module], machine: Machine) -> None:
        self.program = Program(modules)
        self._machine = machine
        self._judged = [module for module in modules.values() if not _is_llvms_to_lower(module)]
        self._kernels = [one for module in self._judged for one in _kernels(module) if self.program.winner(one) is one]
        self._uses = Uses(self.program)
        self._reach = Reach(self._uses.graph, self._uses.lds)
        self._kernel_above = self._uses.graph.nearest({kernel: kernel.name for kernel in self._kernels})

    def faults(self) -> Iterator[Fault]:
        yield from self.program.faults
        modules = self.program.modules
        owners = {one: name for name, module in modules.items() for one in records.shared_layouts(module)}
        if len(owners) > 1:
            where = " and ".join(dict.fromkeys(owners.values()))
            yield Fault("symbol", "", f"@llvm.amdgcn.module.lds stands for different variables in {where}")
        known, claims = Globals(self.program), Claims(self._uses, self._kernel_above)
        for kernel in self._kernels:
            yield from Frame(kernel, known, self._reach, self._machine).faults()
        for module in self._judged:
            yield from claims.faults_in(module)
            yield from self._constructor_faults(module)
        for node, kernel_name in self._kernel_above.items():
            if isinstance(node, Function) and records.DEAD_ATTRIBUTE in node.attributes and self.program.is_live(node):
                label = self.program.label(node)
                yield Fault("symbol", kernel_name, f"@{label} was made a trap, because no kernel reached it then")
        yield from Waits(self._uses, self._kernel_above).faults()

    def _constructor_faults(self, module: Module) -> Iterator[Fault]:
        """Finds constructors and destructors that reach LDS. The backend calls them from a kernel that has no frame."""
        for listing, (kernel, role) in _CONSTRUCTOR_LISTS.items():
            variable = module.variables.get(listing)
            if variable is None or kernel in module.functions:
                continue
            for reference in variable.references:
                for function in self.program.mentioned(variable, reference.name):
                    uses = self._reach.facts(function) if isinstance(function, Function) else []
                    if use := next((one for one in uses if not isinstance(one, str)), None):
                        reached = use.variable if isinstance(use, Mention) else use.table.variable
                        path = via(partial(path_names, self._reach.path(function, use)))
                        message = f"the {role} @{function.name} runs without a frame, but reaches @{reached.name}{path}"
                        yield Fault("frame", "", message)

    def contests(self) -> list[list[Entity]]:
        """The rival definitions, winner first, of each weak function or alias that a kernel reaches."""
        if not self.program.rivals:
            return []
        reached = [node for node in self._kernel_above if not isinstance(node, str)]
        names = {node.name for node in reached} | {one.name for node in reached for one in node.references}
        aliases = [one for one in self.program.files if isinstance(one, Variable) and one.is_alias]
        names.update(one.name for alias in aliases for one in alias.references)
        return [rivals for name, rivals in self.program.rivals.items() if name in names]

    def traps_among(self, contests: list[list[Entity]]) -> Iterator[Fault]:
        """Finds weak definitions that only trap. That may be the user's wish, so it counts only if a rival has code."""
        for rivals in contests:
            traps = [rival for rival in rivals if self._is_trap(rival)]
            for trap in traps if len(traps) < len(rivals) else ():
                yield Fault("symbol", "", f"@{trap.name} is a trap if {self.program.files[trap]} is linked first")

    def _is_trap(self, entity: Entity) -> bool:
        module = self.program.module_of(entity)
        bodies = [entity]
        if isinstance(entity, Variable):
            bodies = [found for one in entity.references for found in self.program.mentioned(entity, one.name)]
        return bool(module.metadata.named(records.VERSION)) and any(
            isinstance(one, Function)
            and one.is_definition
            and "noreturn" not in one.attributes
            and [step.callee or step.opcode for step in self._uses.bodies[one].instructions] == _TRAP
            for one in bodies
        )
