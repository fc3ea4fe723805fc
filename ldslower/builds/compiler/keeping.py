"""Leaves a module as it is when no kernel departs from LLVM's layout.

Lowering it would give the same layout, but its own bitcode is sure to give the very code of the plain build.
"""

from contextlib import suppress
from dataclasses import replace

from ldslower.driver.steps import Input, Lowered
from ldslower.driver.verify import verify
from ldslower.errors import LowerError
from ldslower.formats.plans import ModulePlan
from ldslower.options import Options


class KeptIfAlike(Input):
    """An input whose code is generated at once, so that no later step needs the addresses in its text."""

    def apply(self, plan: ModulePlan, options: Options) -> Lowered:
        if self._has_nothing_to_change(plan):
            # The code generator must confirm each frame of the plan. Where it does not, the module is lowered.
            with suppress(LowerError):
                compiled = verify(self.text, self.text, plan, replace(options, verify="llc"))
                if compiled and compiled.traps <= {*plan.unreached, *plan.traps, *plan.left_alone}:
                    return Lowered(self.text, compiled, was_lowered=False, baseline=self.measure(plan, options))
        return super().apply(plan, options)

    def _has_nothing_to_change(self, plan: ModulePlan) -> bool:
        module = self._prepared[0].module
        has_markers = any(name.startswith("ldslower.") for name in module.functions)
        is_as_given = module.text == self.text and not plan.late_launches and not has_markers
        return is_as_given and not any(kernel.departs for kernel in plan.kernels)
