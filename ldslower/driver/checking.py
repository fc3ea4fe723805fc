"""`check`: audits lowered modules."""

from collections.abc import Mapping, Sequence

from ldslower.amdgpu import target
from ldslower.amdgpu.backend import explaining, explaining_all
from ldslower.check import audit as auditing
from ldslower.check.rules import Fault
from ldslower.driver.lowering import read
from ldslower.errors import LowerError, naming
from ldslower.ir.module import Module
from ldslower.options import Options
from ldslower.toolchain.files import display_name


def audit(text: str | Mapping[str, str], options: Options | None = None) -> list[Fault]:
    """The faults of a lowered module, or of several by their names, taken as linked. Bad input raises `LowerError`."""
    options = options or Options()
    is_lone = isinstance(text, str)
    texts = {"module": text} if isinstance(text, str) else text
    if not texts:
        raise LowerError("there is no module to audit")
    modules, machines = {}, []
    for name, one in texts.items():
        with naming(name, not is_lone):
            with explaining(one, options):
                module = modules[name] = Module(one)
            machines.append(target.machine_for(module.triple, options.mtriple, options.mcpu, options.mattr))
    with explaining_all({"" if is_lone else name: module.text for name, module in modules.items()}, options):
        return auditing.audit(modules, machines[0])


def check(paths: Sequence[str], options: Options) -> list[Fault]:
    return audit({display_name(path): read(path, options) for path in paths}, options)
