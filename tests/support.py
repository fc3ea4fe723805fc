"""Small helpers for tests that lower hand-written modules."""

import re
import subprocess
import sys

import ldslower
from ldslower.amdgpu.target import Machine
from ldslower.check.audit import audit
from ldslower.ir.module import Module

BARRIER = """
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
"""

_DECLARATIONS = {
    "llvm.amdgcn.s.barrier": "void @llvm.amdgcn.s.barrier()",
    "llvm.amdgcn.workitem.id.x": "i32 @llvm.amdgcn.workitem.id.x()",
    "llvm.amdgcn.workgroup.id.x": "i32 @llvm.amdgcn.workgroup.id.x()",
}


def module(body, processor="gfx90a", items=256):
    """A whole module around `body`, in which `#0` gives the processor and the size of the work-group."""
    declarations = "".join(f"declare {text}\n" for name, text in _DECLARATIONS.items() if f"@{name}(" in body)
    attributes = f'attributes #0 = {{ "target-cpu"="{processor}" "amdgpu-flat-work-group-size"="{items},{items}" }}\n'
    return f'target triple = "amdgcn-amd-amdhsa"\n{body}\n{declarations}{attributes}'


def lds(name, size, align=4, at=None, linkage="internal"):
    pin = "" if at is None else f", !absolute_symbol !{{i32 {at}, i32 {at + 1}}}"
    return f"@{name} = {linkage} addrspace(3) global [{size} x i8] poison, align {align}{pin}\n"


def touch(*names):
    return "".join(f"  store volatile i8 1, ptr addrspace(3) @{name}, align 1\n" for name in names)


def function(name, body, prefix="internal"):
    return f"define {prefix} void @{name}() #0 {{\n{body}\n  ret void\n}}\n"


def kernel(name, body):
    return function(name, body, "amdgpu_kernel")


def calls(*names):
    return "".join(f"  call void @{name}()\n" for name in names)


def faults_in(*texts, processor="gfx942"):
    modules = {f"{index}.ll": Module(text) for index, text in enumerate(texts)}
    return [str(fault) for fault in audit(modules, Machine(processor=processor))]


def lowered(text, **options):
    """Lowers with LLVM's verdict, and holds the result to the checker and to a second run."""
    result = ldslower.lower(text, ldslower.Options(**options))
    if result.plan.is_left_to_llvm:
        return result
    assert faults_in(result.text) == []
    assert (
        ldslower.lower(result.text, ldslower.Options(**{**options, "verify": "none", "tune": False})).text
        == result.text
    )
    return result


def without_markers(text):
    """A lowered module as format version 2 had it, without the symbols that keep it from being linked."""
    return re.sub(r'^[@$]"ldslower: .*', "", text, flags=re.MULTILINE)


def kernel_plan(result, name="k"):
    return next(found for found in result.plan.kernels if found.name == name)


def placement(result, variable, name="k"):
    return next(found for found in kernel_plan(result, name).placements if found.name == variable)


def invoke(*arguments, **settings):
    """Runs the command in this process, which spares a start of Python."""
    # The fixtures' `cases` command imports this module too, and has no use for the command line.
    from click.testing import CliRunner

    from ldslower.cli import main

    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False, **settings)


def succeed(*arguments, **settings):
    """As `invoke`, but the command must succeed. Gives its standard output."""
    done = invoke(*arguments, **settings)
    assert done.exit_code == 0, done.output
    return done.stdout


def run(*arguments, stdin=None, **settings):
    """Runs the command as a process, for tests of its streams, its signals and what it imports."""
    command = [sys.executable, "-m", "ldslower", *map(str, arguments)]
    return subprocess.run(command, input=stdin, capture_output=True, check=False, **settings)
