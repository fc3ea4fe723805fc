"""AMD's own LLVM as the programs `llc`, `llvm-as` and `llvm-dis`. PyPI's rocm-llvm-python has it only as a library.

usage: python rocm.py llc|llvm-as|llvm-dis [-mcpu=NAME] [-filetype=obj|null] < input > output
"""

import ctypes
import importlib.metadata
import sys
from ctypes import byref, c_char_p, c_size_t, c_void_p

_POSITION_INDEPENDENT, _OPTIMISED, _RETURN_STATUS = 2, 2, 2


def library_path():
    """Raises `importlib.metadata.PackageNotFoundError`."""
    return importlib.metadata.distribution("rocm-llvm-python").locate_file("rocm/llvm/librocmllvm.so")


def work(program, settings, data):
    library, message = ctypes.CDLL(str(library_path())), c_char_p()

    def make(name, *arguments):
        function = getattr(library, f"LLVM{name}")
        function.restype = c_void_p
        return c_void_p(function(*arguments))

    def check(name, *arguments):
        if getattr(library, f"LLVM{name}")(*arguments, byref(message)):
            sys.exit(message.value.decode())

    def content(buffer):
        return ctypes.string_at(make("GetBufferStart", buffer), make("GetBufferSize", buffer).value or 0)

    module, target, output = c_void_p(), c_void_p(), c_void_p()
    if program == "llc" and not data.startswith(b"BC") and b"target datalayout" not in data:
        # The real llc takes it from the target as it parses. The C API has no way to do so.
        data = b'target datalayout = "e-p3:32:32-p5:32:32-A5-G1" ' + data
    given = make("CreateMemoryBufferWithMemoryRangeCopy", data, c_size_t(len(data)), b"<stdin>")
    check("ParseIRInContext", make("ContextCreate"), given, byref(module))
    if program == "llc":
        for part in ("TargetInfo", "Target", "TargetMC", "AsmPrinter"):
            getattr(library, f"LLVMInitializeAMDGPU{part}")()
        triple = settings.get("-mtriple", "amdgcn-amd-amdhsa").encode()
        check("GetTargetFromTriple", triple, byref(target))
        processor, features = (settings.get(name, "").encode() for name in ("-mcpu", "-mattr"))
        machine = make("CreateTargetMachine", target, triple, processor, features, _OPTIMISED, _POSITION_INDEPENDENT, 0)
        library.LLVMSetTargetMachineAsmVerbosity(machine, 1)
        library.LLVMSetTarget(module, triple)
        library.LLVMSetModuleDataLayout(module, make("CreateTargetDataLayout", machine))
    check("VerifyModule", module, _RETURN_STATUS)
    if program == "llvm-as":
        return content(make("WriteBitcodeToMemoryBuffer", module))
    if program == "llvm-dis":
        return ctypes.string_at(make("PrintModuleToString", module))
    if settings.get("-filetype") == "null":
        return b""
    is_object = settings.get("-filetype") == "obj"
    if library.LLVMTargetMachineEmitToMemoryBuffer(machine, module, is_object, byref(message), byref(output)):
        sys.exit(message.value.decode())
    return content(output)


if __name__ == "__main__":
    options = dict(word.split("=", 1) for word in sys.argv[2:] if "=" in word)
    sys.stdout.buffer.write(work(sys.argv[1], options, sys.stdin.buffer.read()))
