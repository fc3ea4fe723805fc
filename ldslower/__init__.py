"""Lays out the local data share (LDS) of AMDGPU LLVM modules. See docs/reference.md."""

from importlib import import_module
from typing import TYPE_CHECKING

from ldslower.errors import LowerError
from ldslower.options import Options
from ldslower.version import VERSION as __version__

if TYPE_CHECKING:
    from ldslower.driver.pipeline import ProgramResult, Result, lower, lower_modules
    from ldslower.plan.model import KernelPlan, Placement, Plan

__all__ = [
    "KernelPlan",
    "LowerError",
    "Options",
    "Placement",
    "Plan",
    "ProgramResult",
    "Result",
    "__version__",
    "lower",
    "lower_modules",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        # `ldslower --help` imports this package, and should not wait for the whole compiler.
        if name not in __all__:
            raise AttributeError(f"module 'ldslower' has no attribute '{name}'")
        return getattr(
            import_module(
                "ldslower.plan.model" if name.endswith(("Plan", "Placement")) else "ldslower.driver.pipeline"
            ),
            name,
        )
