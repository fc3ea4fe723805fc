"""Carries the order of each value's uses through a lowering, since the code generator's choices depend on it.

IR text holds that order only in `uselistorder` directives, which no edit keeps up to date. So the module is lowered
without them, and each is put back if its value still has as many uses. The order never changes what code means.
"""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

# These patterns read only what llvm-dis prints, and our edits of it.
_NAME = r'(?:"[^"]*"|[-\w$.]+)'
_FUNCTION = re.compile(rf"^define [^@\n]*(?P<name>@{_NAME})(?P<body>.*\n(?:(?!}}).*\n)*)(?=}})", re.MULTILINE)
_DIRECTIVE = re.compile(rf"^  uselistorder .* (%{_NAME}), {{[\d, ]+}}\n", re.MULTILINE)
_LOCAL = re.compile(rf'^ *(?:uselistorder |#dbg_).*|(%{_NAME})|"[^"]*"|;.*', re.MULTILINE)


@dataclass(frozen=True)
class _Order:
    value: str
    mentions: int
    directive: str


Orders = Mapping[str, list[_Order]]


def orders_in(printed: str) -> Orders:
    """By function, the directives for its own values. Those for constants and globals concern the whole module."""
    orders = {}
    for function in _FUNCTION.finditer(printed):
        mentions = Counter(_LOCAL.findall(function["body"]))
        found = _DIRECTIVE.finditer(function["body"])
        orders[function["name"]] = [_Order(one[1], mentions[one[1]], one[0]) for one in found]
    return orders


def with_orders(text: str, orders: Orders) -> str:
    def restored(function: re.Match[str]) -> str:
        mentions = Counter(_LOCAL.findall(function["body"]))
        kept = (one.directive for one in orders.get(function["name"], ()) if mentions[one.value] == one.mentions)
        return function[0] + "".join(kept)

    return _FUNCTION.sub(restored, text)
