"""Gives `report` the modules in the user's files, be they modules themselves or objects, archives and bundles."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ldslower.driver import storage
from ldslower.driver.pipeline import naming
from ldslower.errors import LowerError
from ldslower.ir import files
from ldslower.ir.files import display_name
from ldslower.options import Options


@dataclass(frozen=True)
class Found:
    """One module, named as in `kernels.a(scan.o)`."""

    name: str
    text: str
    target: str = ""
    """Empty unless the module comes from a container, and is for a known processor."""

    def options(self, given: Options) -> Options:
        """Functions that name no processor get the one that the container gives."""
        return replace(given, mcpu=self.target) if self.target else given


def modules_in(name: str, path: str, options: Options) -> list[Found]:
    """`--mcpu` chooses among the processors that a container has code for."""
    with naming(display_name(path)):
        held = files.device_modules(storage.read_bytes(path), options.llc)
        if isinstance(held, str):
            return [Found(name, held)]
        chosen = [one for one in held if _is_for(one.target, options.mcpu)]
        if not chosen:
            targets = ", ".join(dict.fromkeys(one.target for one in held))
            raise LowerError(f"it holds no code for {options.mcpu}, only for {targets}")
    found, counts = [], Counter[tuple[str, str]]()
    for one in chosen:
        # An archive may have two members of one name.
        counts[one.member, one.target] += 1
        number = counts[one.member, one.target]
        label = f"{name}({one.member})" if one.member else name
        found.append(Found(label + f" #{number}" * (number > 1), one.text, one.target))
    return found


def _is_for(target: str, wanted: str | None) -> bool:
    """`gfx90a` takes code for `gfx90a:xnack-`, and the reverse, but `gfx90a:xnack+` does not."""
    if not target or not wanted:
        return True
    offered, asked = set(target.split(":")), set(wanted.split(":"))
    return offered <= asked or asked <= offered


def program_in(paths: Sequence[str], options: Options) -> tuple[dict[str, str], Options, tuple[str, ...]]:
    """The texts of one processor's modules by their names, the options for them, and a note if others were left out."""
    found = [one for name, path in storage.by_file_name(paths).items() for one in modules_in(name, path, options)]
    first = next((one for one in found if one.target), found[0])
    others = dict.fromkeys(one.target for one in found if one.target not in ("", first.target))
    note = f"this is the code for {first.target}; for {' or '.join(others)}, give --mcpu or --each"
    return (
        {one.name: one.text for one in found if one.target not in others},
        first.options(options),
        (note,) * bool(others),
    )
