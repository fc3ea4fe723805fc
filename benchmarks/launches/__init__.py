"""How to launch real kernels in the emulator, and what they should compute.

    for launch in launches_of("clblast-invert"):          # the name of a module, without `.ll`
        run = launch.run(code, order="backwards")         # `code` is a tests.emulator.CodeObject
        launch.kernel_in(code), launch.group, launch.is_right(run), run.bank_cycles

To add one, write a function under `@launch` in the file of its project. Take the shape of the work-group from the
project's host code, or from what the kernel's source assumes. The problems are small, and the same on every run.
"""

from . import clblast, generated, ggml, hashcat, opencv, ours, pyfai, rocprim, viennacl
from .table import LAUNCHES, Launch, launches_of

__all__ = ["LAUNCHES", "Launch", "launches_of"]
__all__ += ["clblast", "generated", "ggml", "hashcat", "opencv", "ours", "pyfai", "rocprim", "viennacl"]
