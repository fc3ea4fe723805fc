"""When code calls a kernel, moves its body into an ordinary function and calls that, as clang does since LLVM 21.

Older versions of clang write such calls for OpenCL. The callee then runs in its caller's frame and work-group, so
nothing that is done to a kernel may be done to its body.
"""

from ldslower.amdgpu.intrinsics import KERNEL_ARGUMENTS
from ldslower.callgraph.local import Callers, visible_function
from ldslower.errors import LOWER_THE_ORIGINALS, LowerError
from ldslower.formats import records
from ldslower.ir.body import Bodies
from ldslower.ir.editor import Editor
from ldslower.ir.lexer import unquote
from ldslower.ir.module import Module
from ldslower.ir.surgery import call_as_function, split_off_body


def split_called_kernels(module: Module) -> str:
    kernels = [
        one
        for one in module.functions.values()
        if one.name in module.called_names and one.is_kernel and visible_function(module, one.name)
    ]
    if not kernels:
        return module.text
    editor, callers = Editor(module), Callers(module, Bodies())
    for kernel in kernels:
        if "noinline" in kernel.attributes and KERNEL_ARGUMENTS in kernel.called_names:
            raise LowerError(
                f"the noinline kernel @{kernel.name} reads its argument segment, so it cannot also be called"
            )
        if kernel.attachment(records.LAUNCH) or records.FIXED_SIZE_ATTRIBUTE in kernel.attributes:
            raise LowerError(
                f"kernel @{kernel.name} is now called, but was lowered for its own launch; {LOWER_THE_ORIGINALS}"
            )
        name = editor.fresh_name(f"{unquote(kernel.name)}.body")
        split_off_body(editor, kernel, name)
        for _, call in callers.of(kernel.name):
            call_as_function(editor, call, name)
    return editor.text()
