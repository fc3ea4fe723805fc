"""Reads what Triton keeps of a compiled kernel. It does not import Triton.

An entry of the cache is a folder with `NAME.llir`, the module; `NAME.json`, with its processor and launch;
`NAME.amdgcn`, its assembly; and `NAME.ttgir`, which still knows its buffers.
"""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

import msgspec

from ldslower.amdgpu.patterns import setting_for
from ldslower.amdgpu.target import processor_named
from ldslower.errors import LowerError, naming
from ldslower.formats.ttgir import Names
from ldslower.options import Options
from ldslower.toolchain import storage
from ldslower.toolchain.assembly import Figures, read_assembly

SUFFIX = ".llir"

_Count = Annotated[int, msgspec.Meta(ge=1)]


class _Target(msgspec.Struct):
    backend: str
    arch: str | int
    warp_size: _Count


class _Metadata(msgspec.Struct):
    name: str
    target: _Target
    num_warps: _Count
    shared: Annotated[int, msgspec.Meta(ge=0)]


@dataclass(frozen=True)
class Entry:
    """One compiled kernel, by the path of its module."""

    path: Path
    kernel: str
    is_for_amd: bool
    processor: str
    work_items: int
    dynamic_bytes: int

    def options(self, given: Options) -> Options:
        """Adds the processor and the launch. Only `--dynamic-lds` can overrule them, to try another size."""
        if not self.is_for_amd:
            raise LowerError("Triton compiled it for a GPU that is not AMD's")
        if setting_for(self.kernel, given.launches) not in (None, (self.work_items, 1, 1)):
            raise LowerError(f"--launch contradicts Triton, which launches {self.kernel} with {self.work_items}")
        added = setting_for(self.kernel, given.dynamic_sizes)
        return replace(
            given,
            mcpu=self.processor,
            launch=(*given.launch, f"*={self.work_items}"),
            dynamic_lds=self.dynamic_bytes if added is None else given.dynamic_lds,
        )

    def options_as_compiled(self, given: Options) -> Options:
        """Triton's code exists already, and our llc would make other code of the module, or refuse it."""
        return replace(self.options(given), verify="none", promote=False, compare=False, tune=False, relayout=False)

    def figures(self) -> dict[str, Figures]:
        """By the kernel's symbol. There are none if the assembly is not beside the module."""
        return read_assembly(self._text_of(".amdgcn"), "").kernels

    def names(self) -> Names:
        return Names(self._text_of(".ttgir"))

    def _text_of(self, suffix: str) -> str:
        """Empty if there is no such file."""
        path = self.path.with_suffix(suffix)
        with naming(path.name):
            return storage.read_bytes(str(path)).decode("utf-8-sig", "replace") if path.is_file() else ""


def entry_of(module: str) -> Entry | None:
    """None unless the module is a `.llir` file with its `.json` beside it."""
    if Path(module).suffix.lower() != SUFFIX or not (path := Path(module).with_suffix(".json")).is_file():
        return None
    with naming(path.name):
        try:
            found = msgspec.json.decode(storage.read_bytes(str(path)).decode("utf-8-sig", "replace"), type=_Metadata)
        except (msgspec.DecodeError, RecursionError) as error:
            raise LowerError(f"it is not what Triton writes of a kernel ({error})") from None
    target = found.target
    items = found.num_warps * target.warp_size
    return Entry(Path(module), found.name, target.backend == "hip", str(target.arch), items, found.shared)


def modules_under(folder: str) -> list[str]:
    """At any depth, in the order of their kernels' names. Those for other GPUs than AMD's are left out."""
    paths = sorted(Path(folder).rglob(f"[!.]*{SUFFIX}"), key=lambda path: (path.name, path))
    # Triton writes each file in such a folder, and then moves it.
    return [str(path) for path in paths if not path.parent.name.startswith("tmp.pid_") and _may_be_for_amd(path)]


def passed_over(modules: Iterable[str]) -> set[str]:
    """Those that need more LDS than there is, beside a configuration of the same kernel and processor that fits.

    An autotuner leaves such entries in the cache, and never launches them.
    """
    entries = []
    for module in modules:
        with suppress(LowerError):
            entries += [(module, entry) for entry in [entry_of(module)] if entry]
    large = {module for module, entry in entries if entry.dynamic_bytes > processor_named(entry.processor).limit}
    fitting = {(entry.kernel, entry.processor) for module, entry in entries if module not in large}
    return {module for module, entry in entries if module in large and (entry.kernel, entry.processor) in fitting}


def _may_be_for_amd(path: Path) -> bool:
    """A damaged entry stays in, so that whoever reads it says what is wrong."""
    try:
        entry = entry_of(str(path))
    except LowerError:
        return True
    return entry is None or entry.is_for_amd
