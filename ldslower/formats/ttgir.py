"""Reads from Triton's `.ttgir` file the names that its module has lost: those of buffers and of parameters.

In the module all buffers are offsets into one variable. The `.ttgir` has no offsets, but it has each buffer's
allocation, and the source position of each operation on it. An access in the module has the position of its operation.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import takewhile
from pathlib import PurePath
from typing import NamedTuple

ALL_BUFFERS = "global_smem"

_NEED_SCRATCH = ("ttg.convert_layout", "tt.gather", "tt.histogram", "tt.atomic_rmw", "tt.atomic_cas", "})")
"""Operations that get bytes only later. The last is the end of the body of a reduction or a scan."""

_ALIAS = re.compile(r"^(#loc\d*) = (.*)$", re.MULTILINE)
_LOCATION_PART = re.compile(r'(#loc\d*)|"([^"]*)":(\d+):(\d+)|"([^"]*)"\(')
_VALUE = r"%[\w$.-]+(?:#\d+)?"
_OPERATION = re.compile(rf"\s*(?:({_VALUE})(?::\d+|(?:, {_VALUE})*) = )?([\w.]+|\}}\))(.*)")
_KERNEL = re.compile(r"tt\.func public .*")
_PARAMETER = re.compile(rf'{_VALUE}: (.*?)(?:loc\("(\w+)"\(.*?)?(?=, %|$)')
_CARRIED = re.compile(rf"[( ]({_VALUE}) = ({_VALUE})(?=[,)])")


class _Place(NamedTuple):
    file: str
    """Without its folders, which a finding may spell differently."""
    line: int
    column: int


class Buffer(NamedTuple):
    """One allocation of shared memory."""

    name: str
    """The Python variable that holds it, or whose value it stages. Empty if Triton records none."""
    place: _Place
    is_scratch: bool = False

    def __str__(self) -> str:
        where = f"{self.place.file}:{self.place.line}"
        return f"'{self.name}' ({where})" if self.name else f"the {'scratch ' * self.is_scratch}buffer of {where}"


class Names:
    """Those of one kernel. An empty text knows none."""

    def __init__(self, ttgir: str) -> None:
        self._text = ttgir

    def buffer_at(self, file: str, line: int, column: int) -> Buffer | None:
        """The one that an access at this position touches, if that is certain."""
        buffers = self._touched.get(_Place(PurePath(file).name, line, column), set())
        return next(iter(buffers)) if len(buffers) == 1 else None

    @cached_property
    def parameters(self) -> list[str]:
        """In the module's order, up to the first descriptor of a tensor, which the module may take as several."""
        found = _KERNEL.search(self._text)
        listed = _PARAMETER.findall(found[0]) if found else []
        return [name for _, name in takewhile(lambda one: "tensordesc" not in one[0], listed)]

    @cached_property
    def _touched(self) -> dict[_Place, set[Buffer]]:
        return _buffers_by_place(self._text)


def _buffers_by_place(ttgir: str) -> dict[_Place, set[Buffer]]:
    """Follows each allocation through its views and the loops that carry it."""
    aliases = dict(_ALIAS.findall(ttgir))
    views: dict[str, Buffer | None] = {}
    touched: dict[_Place, set[Buffer]] = defaultdict(set)
    scratch: dict[_Place, set[Buffer]] = {}
    for found in filter(None, map(_OPERATION.match, ttgir.splitlines())):
        result, operation, rest = found.groups()
        needs_scratch = operation in _NEED_SCRATCH
        if "memdesc" not in rest and "_to_local" not in operation and not needs_scratch:
            continue
        parts = list(_parts(rest.rpartition(" loc(")[2], aliases))
        places = [part for part in parts if isinstance(part, _Place)]
        used = [buffer for value in re.findall(_VALUE, rest) if (buffer := views.get(value))]
        if needs_scratch:
            for place in places:
                scratch[place] = {Buffer("", place, is_scratch=True)}
            continue
        if operation.endswith("local_alloc") and places:
            views[result] = Buffer(parts[0] if isinstance(parts[0], str) else "", places[0])
            used = [buffer for buffer in [views[result]] if buffer]
        elif operation.startswith("scf."):
            for index, (inner, outer) in enumerate(_CARRIED.findall(rest)):
                views[inner] = views[f"{result}#{index}"] = views.get(outer)
            continue
        elif result:
            views[result] = used[0] if used and "memdesc_" in operation else None
        if "memdesc_" not in operation and "dealloc" not in operation:
            for place in places:
                touched[place].update(used)
    return {place: touched[place] | scratch.get(place, set()) for place in {*touched, *scratch}}


def _parts(location: str, aliases: dict[str, str], depth: int = 0) -> Iterator[_Place | str]:
    """The names and the places in an MLIR location. Of a call, those of the callee come first."""
    for alias, file, line, column, name in _LOCATION_PART.findall(location):
        if not alias:
            yield _Place(PurePath(file).name, int(line), int(column)) if line else name
        elif depth < 20:
            yield from _parts(aliases.get(alias, ""), aliases, depth + 1)
