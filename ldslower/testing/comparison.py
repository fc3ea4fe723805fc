"""Says how kernels differ from their baseline."""

from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from ldslower.formats.baselines import Kernel, Variable
from ldslower.ir.names import demangled


def regressions(old: Mapping[str, Kernel], new: Mapping[str, Kernel]) -> list[str]:
    """The lines that say which kernels got worse; none if the test passes. A new kernel fails, as nothing guards it."""
    lines = []
    for name, kernel in new.items():
        shown = f"@{name}" if demangled(name) == name else demangled(name)
        if name not in old:
            lines.append(f"{shown} is not in the baseline")
        elif old[name].processor != kernel.processor:
            lines.append(f"{shown} is for {kernel.processor}, but its baseline is for {old[name].processor}")
        elif worse := _worse_figures(old[name], kernel):
            lines.append(f"{shown} is worse than its baseline:")
            lines += [f"  {line}" for line in _figure_lines(old[name], kernel, worse)]
            changes = list(_variable_lines(old[name].variables, kernel.variables))
            lines += [
                f"  {line}" for line in changes or ["no variable changed"] * bool(worse - {"dynamic", "bank cycles"})
            ]
        if name in old and old[name].races == "proved" and kernel.races in ("found", "undecided"):
            now = "has a race" if kernel.races == "found" else "is undecided"
            lines.append(f"{shown} was proved free of LDS races, and now {now}; `ldslower lint -v` says why")
    return lines


def slack(old: Mapping[str, Kernel], new: Mapping[str, Kernel]) -> str:
    """For a test that passes, says how an update would make its baseline stricter. Empty if it would not."""
    # A baseline of version 1 has no dynamic bytes, which matters only for a kernel that has some.
    unguarded = sum(old[name].dynamic_lds is None and bool(kernel.dynamic_lds) for name, kernel in new.items())
    uncounted = sum(old[name].bank_cycles is None and bool(kernel.bank_cycles) for name, kernel in new.items())
    known = {
        name: replace(kernel, dynamic_lds=kernel.dynamic_lds or 0, bank_cycles=kernel.bank_cycles or 0)
        for name, kernel in old.items()
    }
    counts = {
        "better": sum(bool(_worse_figures(kernel, known[name])) for name, kernel in new.items()),
        "newly proved free of races": sum(old[name].races != kernel.races == "proved" for name, kernel in new.items()),
        "gone": len(old.keys() - new.keys()),
        "not held to any dynamic LDS": unguarded,
        "not held to any bank cycles": uncounted,
    }
    return " and ".join(
        f"{count} {'kernel is' if count == 1 else 'kernels are'} {what}" for what, count in counts.items() if count
    )


def _worse_figures(old: Kernel, new: Kernel) -> set[str]:
    verdicts = {
        "LDS": new.lds > old.lds,
        "dynamic": _has_grown(old.dynamic_lds, new.dynamic_lds),
        "scratch": _has_grown(old.scratch, new.scratch),
        "bank cycles": _has_grown(old.bank_cycles, new.bank_cycles),
        "occupancy": new.occupancy < old.occupancy,
    }
    return {figure for figure, is_worse in verdicts.items() if is_worse}


def _has_grown(old: int | None, new: int | None) -> bool:
    """An amount that is unknown counts as more than any other."""
    return old is not None and (new is None or new > old)


def _figure_lines(old: Kernel, new: Kernel, worse: set[str]) -> Iterator[str]:
    figures = {
        "LDS": (old.lds, new.lds),
        **({"dynamic": (old.dynamic_lds, new.dynamic_lds)} if old.dynamic_lds or new.dynamic_lds != 0 else {}),
        "scratch": (old.scratch, new.scratch),
        "occupancy": (old.occupancy, new.occupancy),
        **({"bank cycles": (old.bank_cycles, new.bank_cycles)} if "bank cycles" in worse else {}),
    }
    for figure, values in figures.items():
        before, after = ("unknown" if value is None else value for value in values)
        yield f"{figure:9} {before} -> {after}" + "  (worse)" * (figure in worse)


def _variable_lines(old: Mapping[str, Variable], new: Mapping[str, Variable]) -> Iterator[str]:
    """Variables that only moved are listed if nothing else explains the change, since one that grows moves many."""
    causes = [line for name in sorted({*old, *new}) for line in _changes(name, old.get(name), new.get(name))]
    yield from causes
    for name in () if causes else new:
        if old[name].address != new[name].address:
            yield f"{name} moved from {old[name].address} to {new[name].address}"


def _changes(name: str, old: Variable | None, new: Variable | None) -> Iterator[str]:
    if old is None and new is not None:
        yield f"{name} is new in LDS, with {new.size} bytes"
    elif old is not None and new is None:
        yield f"{name} is no longer in LDS, where it had {old.size} bytes"
    elif old is not None and new is not None:
        if old.size != new.size:
            yield f"{name} went from {old.size} to {new.size} bytes"
        if parted := [other for other in old.shares_with if other not in new.shares_with]:
            yield f"{name} no longer shares bytes with {', '.join(parted)}"
