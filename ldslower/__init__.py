"""Lays out the local data share (LDS) of AMDGPU LLVM modules. See docs/reference.md.

PYTEST_DONT_REWRITE keeps pytest from warning when a program imports this package before pytest loads the plugin.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from ldslower.errors import LowerError
from ldslower.options import Options
from ldslower.version import VERSION as __version__

if TYPE_CHECKING:
    from ldslower.builds.triton import lint_triton
    from ldslower.check.rules import Fault
    from ldslower.driver.checking import audit
    from ldslower.driver.pipeline import ProgramResult, Result, lower, lower_modules
    from ldslower.layout.plan.model import KernelPlan, Placement, Plan
    from ldslower.lint.diagnosing import diagnose
    from ldslower.lint.findings import Finding
    from ldslower.toolchain.assembly import Figures

__all__ = [
    "Fault",
    "Figures",
    "Finding",
    "KernelPlan",
    "LowerError",
    "Options",
    "Placement",
    "Plan",
    "ProgramResult",
    "Result",
    "__version__",
    "audit",
    "diagnose",
    "lint_triton",
    "lower",
    "lower_modules",
]

_HOMES = {
    "Fault": "check.rules",
    "Finding": "lint.findings",
    "Figures": "toolchain.assembly",
    "KernelPlan": "layout.plan.model",
    "Placement": "layout.plan.model",
    "Plan": "layout.plan.model",
    "audit": "driver.checking",
    "diagnose": "lint.diagnosing",
    "lint_triton": "builds.triton",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        # `ldslower --help` and the pytest plugin import this package, and should not wait for the whole compiler.
        if name not in __all__:
            raise AttributeError(f"module 'ldslower' has no attribute '{name}'")
        return getattr(import_module(f"ldslower.{_HOMES.get(name, 'driver.pipeline')}"), name)
