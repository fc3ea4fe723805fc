"""Says how much lint examined and what it assumed, since no findings would otherwise look like a clean result."""

from collections.abc import Sequence

from ldslower.amdgpu.target import processor_named
from ldslower.formats.lint import Examined


def assumptions(kernels: Sequence[Examined]) -> list[str]:
    unknown = sorted({kernel.processor for kernel in kernels if not processor_named(kernel.processor).is_known})
    return [f"{name} is unknown, so its wave size and banks are taken to be those of gfx1201" for name in unknown]


def describe(kernel: Examined) -> str:
    launch = "x".join(map(str, kernel.launch)) + " (a guess)" * kernel.is_guess
    launch += f" on {kernel.processor} with waves of {kernel.wave_size}"
    extent = f"{kernel.coverage:.0%} of its LDS instructions reached" + ", cut short" * (not kernel.is_complete)
    return f"{kernel.module}: {kernel.kernel}: launch {launch}, {extent}"


def gaps(kernels: Sequence[Examined]) -> list[str]:
    """One note that counts the kernels which were examined only in part, or no note if there are none."""
    counts = {
        "a guessed launch (see --launch)": sum(kernel.is_guess for kernel in kernels),
        "LDS instructions that were not reached": sum(kernel.coverage < 1 for kernel in kernels),
    }
    parts = [f"{count} with {what}" for what, count in counts.items() if count]
    examined = f"{len(kernels)} kernel{'s' * (len(kernels) > 1)}"
    return [f"examined {examined}, {' and '.join(parts)}; -v lists them"] if parts else []
