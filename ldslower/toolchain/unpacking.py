"""Gives `report` the modules in the user's files, be they modules themselves or objects, archives and bundles."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from ldslower.errors import LowerError, naming
from ldslower.options import Options
from ldslower.toolchain import files, storage
from ldslower.toolchain.files import display_name


@dataclass(frozen=True)
class HeldModule:
    """One module, named as in `kernels.a(scan.o)`."""

    name: str
    text: str
    target: str = ""
    """Empty unless the module comes from a container, and is for a known processor."""

    def options(self, given: Options) -> Options:
        """Functions that name no processor get the one that the container gives."""
        return replace(given, mcpu=self.target) if self.target else given


@dataclass(frozen=True)
class Unpacked:
    """At least one module, and a note for whatever device code was left out."""

    modules: tuple[HeldModule, ...]
    notes: tuple[str, ...] = ()

    def options(self, given: Options) -> Options:
        return next((one.options(given) for one in self.modules if one.target), given)


def modules_in(name: str, path: str, options: Options) -> Unpacked:
    """`--mcpu` chooses among the processors that a container has code for."""
    with naming(display_name(path)):
        read_member = None if path == files.STANDARD_STREAM else partial(_member_of, path)
        held = files.device_modules(storage.read_bytes(path), options.llc, read_member)
        if isinstance(held, str):
            return Unpacked((HeldModule(name, held),))
        chosen = [one for one in held.modules if _is_for(one.target, options.mcpu)]
        if not chosen:
            targets = ", ".join(dict.fromkeys(one.target for one in held.modules))
            raise LowerError(f"it holds no code for {options.mcpu}, only for {targets}")
    name, found, counts = display_name(name), [], Counter[tuple[str, str]]()
    for one in chosen:
        # An archive may have two members of one name.
        counts[one.member, one.target] += 1
        number = counts[one.member, one.target]
        label = f"{name}({one.member})" if one.member else name
        found.append(HeldModule(label + f" #{number}" * (number > 1), one.text, one.target))
    notes = tuple(f"{name}({member}) is left out, as it has only machine code" for member in held.unread)
    return Unpacked(tuple(found), notes)


def _member_of(archive: str, member: str) -> bytes:
    place = Path(archive).absolute().parent / member
    with naming(f"its member {member}"):
        if not place.is_file():
            raise LowerError(f"there is no file {place}")
        return storage.read_bytes(str(place))


def _is_for(target: str, wanted: str | None) -> bool:
    """`gfx90a` takes code for `gfx90a:xnack-`, and the reverse, but `gfx90a:xnack+` does not."""
    if not target or not wanted:
        return True
    offered, asked = set(target.split(":")), set(wanted.split(":"))
    return offered <= asked or asked <= offered


def program_in(paths: Sequence[str], options: Options) -> Unpacked:
    """The modules that would be linked together, which are those for the first processor that a container names."""
    unpacked = [modules_in(name, path, options) for name, path in storage.by_file_name(paths).items()]
    found = [module for one in unpacked for module in one.modules]
    notes = [note for one in unpacked for note in one.notes]
    targets = list(dict.fromkeys(module.target for module in found if module.target))
    if others := targets[1:]:
        notes.append(f"this is the code for {targets[0]}; for {' or '.join(others)}, give --mcpu or --each")
    return Unpacked(tuple(module for module in found if module.target not in others), tuple(notes))
