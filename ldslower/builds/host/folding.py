"""Prepares a host module so that LLVM's optimiser leaves each launch as a pair of calls with constant operands.

Every function on the way to a launch is inlined into its callers. A wrapper's launch then appears once for each call,
with that call's values, and a launch that those values rule out disappears. So no shape meets another call's arguments.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from graphlib import CycleError, TopologicalSorter

from ldslower.builds.host.sites import DIRECT_LAUNCHES, PUSH
from ldslower.builds.host.stubs import is_stub
from ldslower.graphs import reverse_postorder
from ldslower.ir.entities import REPLACEABLE_LINKAGES, Function
from ldslower.ir.module import Module

_MOST_INLINED_TEXT = 8 << 20
"""Wrappers that each call the next several times multiply the code. Past this, LLVM alone decides what to inline."""
_INLINING = re.compile(r"(?<= )(?:noinline|optnone|alwaysinline|optsize|minsize|optdebug)(?= )")
_GROUP = re.compile(r" #\d+(?= |$)")
_UNTOUCHED = "noinline optnone"


def prepared(module: Module) -> str:
    """The text of a module, with the attributes that steer the optimiser."""
    defined = {name: one for name, one in module.functions.items() if one.is_definition and not is_stub(name)}
    callees = {name: [callee for callee in one.called_names if callee in defined] for name, one in defined.items()}
    direct = [name for name, one in defined.items() if not {PUSH, *DIRECT_LAUNCHES}.isdisjoint(one.called_names)]
    callers = defaultdict[str, list[str]](list)
    for name, called in callees.items():
        for callee in called:
            callers[callee].append(name)
    launching = _reached(direct, callers)
    needed = _reached(launching, callees)
    inlined = launching if _is_small_when_inlined(defined, launching) else set()

    edits = [(*span, _INLINING.sub('"dropped"', module.text[slice(*span)])) for span in module.groups.spans.values()]
    for name, function in module.functions.items():
        if is_stub(name) or name == PUSH or name in DIRECT_LAUNCHES:
            # Without `nomerge`, the launches in the two arms of a branch become one whose operands are not constant.
            edits += _adding(function, f"nomerge {_UNTOUCHED}")
        elif name in inlined and function.linkage not in REPLACEABLE_LINKAGES:
            edits += _adding(function, "alwaysinline")
        elif name in defined and name not in needed:
            edits += _adding(function, _UNTOUCHED)
    pieces, done = [], 0
    for start, end, text in sorted(edits):
        pieces += [module.text[done:start], text]
        done = end
    return "".join([*pieces, module.text[done:]])


def _reached(starts: Iterable[str], edges: Mapping[str, Sequence[str]]) -> set[str]:
    """The empty name, which no function has, leads to all the starts."""
    return set(reverse_postorder("", lambda name: edges[name] if name else starts)[1:])


def _adding(function: Function, attributes: str) -> list[tuple[int, int, str]]:
    """The attributes go before the function's group. The few that clang makes without a group are left as they are."""
    groups = list(_GROUP.finditer(function.source.text, function.start, function.body_start or function.end))
    return [(group.start(), group.start(), f" {attributes}") for group in groups[-1:]]


def _is_small_when_inlined(defined: Mapping[str, Function], inlined: Set[str]) -> bool:
    calls = {
        name: [one.name for one in defined[name].references if one.called and one.name in inlined and one.name != name]
        for name in inlined
    }
    sizes: dict[str, int] = {}
    try:
        for name in TopologicalSorter(calls).static_order():
            sizes[name] = defined[name].end - defined[name].start + sum(sizes[callee] for callee in calls[name])
    except CycleError:
        return False
    return sum(sizes.values()) <= _MOST_INLINED_TEXT
