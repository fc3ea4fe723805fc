"""Predicts the struct that LLVM's own pass would make of a kernel's variables."""

from collections.abc import Iterable
from typing import NamedTuple

from ldslower.ir.lexer import unquote
from ldslower.ir.types import round_up
from ldslower.layout.link.variables import Variable
from ldslower.pack.packer import least_padding_first


class LlvmLayout(NamedTuple):
    """The offset of each variable in that struct."""

    addresses: dict[Variable, int]
    size: int
    """With the padding at the struct's end."""


def llvm_layout(variables: Iterable[Variable]) -> LlvmLayout:
    """LLVM super-aligns the variables and sorts them by name. `performOptimizedStructLayout` then takes, again and
    again, the one that needs the least padding: of those the most aligned, and of those the largest.
    """
    ordered = sorted(variables, key=lambda one: (-one.size, unquote(one.name)))
    addresses = least_padding_first({one: one.item.super_aligned() for one in ordered})
    end = max((address + one.size for one, address in addresses.items()), default=0)
    return LlvmLayout(addresses, round_up(end, max((one.type_align for one in addresses), default=1)))
