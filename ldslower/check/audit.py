"""Audits lowered modules, ours or LLVM's, from their IR alone.

The audit shares no analysis with the planner, so that one mistake cannot hide in both:

1. `symbols` resolves names across the modules as a linker would.
2. `uses` lists what each function and initializer uses by itself, and `reach` closes that over the graph.
3. `frames` reads back each kernel's layout, and `rules` judges it.
4. `claims` compares `amdgpu-no-*` attributes with the intrinsics that are reached.

Beyond the kinds of `rules.judge` it reports `record` (our metadata contradicts the module), `attribute` and `symbol`.

It takes three things on trust: that accesses stay inside their variables, that members recorded as sharing bytes
are never live together, and that an address written as a plain number is right. Constant LDS, shaders and modules
with AddressSanitizer kernels are left alone, as LLVM leaves them.
"""

from collections.abc import Mapping

from ldslower import records
from ldslower.check.claims import Claims
from ldslower.check.frames import Frame, Globals
from ldslower.check.reach import Reach
from ldslower.check.rules import Fault
from ldslower.check.symbols import Program
from ldslower.check.uses import Uses
from ldslower.ir.entities import Function
from ldslower.ir.module import Module
from ldslower.target import Machine


def _kernels(module: Module) -> list[Function]:
    return [function for function in module.functions.values() if function.is_definition and function.is_kernel]


def _is_sanitized(module: Module) -> bool:
    return any("sanitize_address" in kernel.attributes for kernel in _kernels(module))


def audit(modules: Mapping[str, Module], machine: Machine) -> list[Fault]:
    """Every fault of the modules, taken as linked in this order. The keys are file names."""
    for module in modules.values():
        records.check_version(module)
    program = Program(modules)
    judged = [module for module in modules.values() if not _is_sanitized(module)]
    kernels = [kernel for module in judged for kernel in _kernels(module) if program.winner(kernel) is kernel]
    uses = Uses(program)
    reach, known, claims = Reach(uses.graph, uses.lds), Globals(program), Claims(uses, kernels)
    faults = list(program.faults)
    owners = list({one: name for name, module in modules.items() for one in records.shared_layouts(module)}.values())
    if len(owners) > 1:
        where = " and ".join(dict.fromkeys(owners))
        faults.append(Fault("symbol", "", f"@llvm.amdgcn.module.lds stands for different variables in {where}"))
    for kernel in kernels:
        faults += Frame(kernel, known, reach, machine).faults()
    for module in judged:
        faults += claims.faults_in(module)
    return list(dict.fromkeys(faults))
