"""`check`: audits lowered modules."""

from collections.abc import Sequence

from ldslower.amdgpu import target
from ldslower.check.audit import audit
from ldslower.check.rules import Fault
from ldslower.driver import storage
from ldslower.driver.pipeline import naming
from ldslower.driver.verify import explaining, explaining_all
from ldslower.ir.files import display_name
from ldslower.ir.module import Module
from ldslower.options import Options


def check(paths: Sequence[str], options: Options) -> list[Fault]:
    modules, machines = {}, []
    for path in paths:
        with naming(display_name(path)):
            text = storage.read_module(path, options.llc)
            with explaining(text, options):
                module = modules[display_name(path)] = Module(text)
            machines.append(target.machine_for(module.triple, options.mtriple, options.mcpu, options.mattr))
    with explaining_all({name: module.text for name, module in modules.items()}, options):
        return audit(modules, machines[0])
