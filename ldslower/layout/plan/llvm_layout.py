"""Predicts the struct that LLVM's own pass would make of a kernel's variables."""

from collections import deque
from collections.abc import Iterable
from typing import NamedTuple

from ldslower.ir.lexer import unquote
from ldslower.ir.types import round_up
from ldslower.layout.link.variables import Variable


class LlvmLayout(NamedTuple):
    """The offset of each variable in that struct."""

    addresses: dict[Variable, int]
    size: int
    """With the padding at the struct's end."""


def llvm_layout(variables: Iterable[Variable]) -> LlvmLayout:
    """LLVM super-aligns the variables and sorts them by name. `performOptimizedStructLayout` then takes, again and
    again, the one that needs the least padding: of those the most aligned, and of those the largest.
    """
    queues: dict[int, deque[Variable]] = {}
    for variable in sorted(variables, key=lambda one: (-one.size, unquote(one.name))):
        queues.setdefault(variable.item.super_aligned().align, deque()).append(variable)
    addresses, end = {}, 0
    while queues:
        align = min(queues, key=lambda align: (-end % align, -align))
        variable = queues[align].popleft()
        addresses[variable] = round_up(end, align)
        end = addresses[variable] + variable.size
        if not queues[align]:
            del queues[align]
    return LlvmLayout(addresses, round_up(end, max((one.type_align for one in addresses), default=1)))
