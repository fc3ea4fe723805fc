"""Short labels for C++ names, which can run to thousands of characters.

A label keeps what tells a name from the others beside it. It loses, as far as it must, the parameters, then the
namespaces, and then the template arguments that tell nothing apart.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

_LONGEST_IN_FULL = 40
_LONGEST_WITH_ARGUMENTS = 56
_MOST_DEPTH = 40
_PIECE = re.compile(r"\(anonymous namespace\)|operator(?:\(\)|<=>|<<?=?|>>?=?|->)|, |[^<>(),o]+|.", re.DOTALL)
_NAMESPACES = re.compile(r"(?<![\w>):'])(?:(?:\w+|\(anonymous namespace\))::)+")
_CLOSING = {"<": ">", "(": ")"}
_GAP = "..."


@dataclass(frozen=True)
class _Brackets:
    """A list of template arguments or of parameters."""

    opening: str
    arguments: tuple["_Name", ...]

    def around(self, arguments: Iterable[str]) -> str:
        listed = ", ".join(arguments)
        return self.opening + re.sub(r"\.\.\.(, \.\.\.)+", _GAP, listed) + _CLOSING[self.opening]


_Name: TypeAlias = tuple[str | _Brackets, ...]


def labels_of(names: Iterable[str]) -> dict[str, str]:
    """No two names get the same label. Where nothing short tells them apart, they are numbered."""
    labels = {name: name for name in names}
    templates: dict[str, dict[str, _Name]] = defaultdict(dict)
    for name in labels:
        if (len(name) > _LONGEST_IN_FULL or "<" in name) and (parsed := _parse(name.removeprefix("void "))):
            templates[_outline(parsed)][name] = parsed
    for instances in templates.values():
        if max(map(len, instances)) > _LONGEST_IN_FULL:
            labels.update(zip(instances, _shortened(list(instances.values())), strict=True))
    counts, numbers = Counter(labels.values()), Counter[str]()
    for name, label in labels.items():
        if counts[label] > 1:
            numbers[label] += 1
            labels[name] = f"{label} #{numbers[label]}"
    return labels


def abbreviated(name: str) -> str:
    """The label of a name that need not be told from others."""
    return labels_of([name])[name]


def variable_label(name: str) -> str:
    """The label of a variable. That of a function's static variable leaves out the function."""
    found = re.search(r"\)(?: const)?::(\w+(?: \(\.[\w.]+\))?)\Z", name)
    return found[1] if found else abbreviated(name)


def _parse(name: str) -> _Name | None:
    """None if the brackets do not match."""
    openings: list[str] = []
    lists: list[list[list[str | _Brackets]]] = [[[]]]
    for piece in _PIECE.findall(name):
        parts = lists[-1][-1]
        # In parentheses, a < or > with a space on each side is a comparison.
        is_comparison = bool(parts) and isinstance(parts[-1], str) and parts[-1].endswith(" ") and "(" in openings
        if piece == "(" or (piece == "<" and not is_comparison):
            openings.append(piece)
            lists.append([[]])
        elif openings and piece == _CLOSING[openings[-1]]:
            arguments = tuple(map(tuple, lists.pop()))
            lists[-1][-1].append(_Brackets(openings.pop(), arguments))
        elif openings and piece == ", ":
            lists[-1].append([])
        elif parts and isinstance(parts[-1], str):
            parts[-1] += piece
        else:
            parts.append(piece)
        if len(openings) > _MOST_DEPTH:
            return None
    return None if openings else tuple(lists[0][0])


def _spelled(name: _Name) -> str:
    return "".join(part if isinstance(part, str) else part.around(map(_spelled, part.arguments)) for part in name)


def _outline(name: _Name) -> str:
    return "".join(part if isinstance(part, str) else part.around([_GAP]) for part in name)


def _with_template_arguments(name: _Name) -> str:
    return "".join(_outline((part,)) if _are_parameters(part) else _spelled((part,)) for part in name)


def _are_parameters(part: str | _Brackets) -> bool:
    return isinstance(part, _Brackets) and part.opening == "("


def _shortened(instances: Sequence[_Name]) -> list[str]:
    """Labels for instances of one template, whose names differ only inside their brackets."""

    def tidied(labels: Iterable[str]) -> list[str]:
        return [label.removesuffix(f"({_GAP})") for label in labels]

    whole = tidied(map(_with_template_arguments, instances))
    unqualified = [_NAMESPACES.sub("", label) for label in whole]
    for labels, longest in ((whole, _LONGEST_IN_FULL), (unqualified, _LONGEST_WITH_ARGUMENTS)):
        if len(set(labels)) == len(instances) and max(map(len, labels)) <= longest:
            return labels
    return tidied(_NAMESPACES.sub("", label) for label in _differences(instances))


def _differences(names: Sequence[_Name]) -> list[str]:
    """Spells each name with only those arguments that tell it from the names of the same outline."""
    alike: dict[str, dict[_Name, None]] = defaultdict(dict)
    for name in names:
        alike[_outline(name)][name] = None
    labels: dict[_Name, str] = {}
    for group in alike.values():
        labels.update(zip(group, _differences_within(list(group)), strict=True))
    return [labels[name] for name in names]


def _differences_within(names: Sequence[_Name]) -> list[str]:
    """Goes through the arguments from the left, and keeps each one that tells apart names which were equal so far."""
    labels = [""] * len(names)
    kept: list[tuple[_Name, ...]] = [()] * len(names)
    for parts in zip(*names, strict=False):
        lists = [part for part in parts if isinstance(part, _Brackets)]
        if len(lists) < len(parts):
            labels = [label + _outline((part,)) for label, part in zip(labels, parts, strict=True)]
            continue
        columns = []
        for position in range(max(len(one.arguments) for one in lists)):
            column = [one.arguments[position] if position < len(one.arguments) else () for one in lists]
            trial = [(*before, argument) for before, argument in zip(kept, column, strict=True)]
            is_telling = len(set(trial)) > len(set(kept))
            columns.append(_differences(column) if is_telling else [_GAP] * len(names))
            kept = trial if is_telling else kept
        for row, one in enumerate(lists):
            labels[row] += one.around(column[row] for column in columns[: len(one.arguments)])
    return labels
