"""The names by which the backend knows the globals of a lowered module."""

import re

from ldslower.ir.lexer import name_for, unquote

RESERVED_PREFIX = "llvm."
MODULE_STRUCT = "llvm.amdgcn.module.lds"
OFFSET_TABLE = re.compile(r"llvm\.amdgcn\.(?P<dynamic>dyn)?lds\.offset\.table")
CONSTRUCTOR_LISTS = ("llvm.global_ctors", "llvm.global_dtors")

_KERNEL_STRUCT = re.compile(r"llvm\.amdgcn\.kernel\.(.*)\.lds(?:\.\d+)*", re.DOTALL)


def kernel_struct(kernel: str, index: int) -> str:
    """The text of the name, which may still need quotes."""
    return f"llvm.amdgcn.kernel.{unquote(kernel)}.lds" + (f".{index}" if index else "")


def owner_of_struct(name: str) -> str | None:
    """The kernel after which a struct is named."""
    found = _KERNEL_STRUCT.fullmatch(unquote(name))
    return name_for(found[1]) if found else None


def dynamic_symbol(kernel: str) -> str:
    return name_for(f"llvm.amdgcn.{unquote(kernel)}.dynlds")
