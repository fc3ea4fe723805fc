"""`ldslower lint -p`: lints the files of a compilation database, at the launches that the project's host code makes.

The device side of each file is compiled first, to IR in a temporary folder. Then the host side is read, but only of the
files that define or name a kernel with LDS. Linting comes last, since a kernel's launches may be in any file.
"""

import os
import re
import shlex
import subprocess
import tempfile
from collections.abc import Collection, Iterator, Sequence
from contextlib import chdir, contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import filterfalse, takewhile
from pathlib import Path
from shutil import which

import msgspec

from ldslower.builds.compiler import front_end, linker_inputs, processes
from ldslower.builds.compiler.build import file_errors
from ldslower.builds.compiler.front_end import Source, may_have_lds, mentions
from ldslower.builds.compiler.jobs import with_flag
from ldslower.builds.host.launches import HostCode, Launches, launches_by_file
from ldslower.errors import LowerError
from ldslower.ir.debuginfo import Position
from ldslower.ir.module import Module
from ldslower.ir.names import plain
from ldslower.lint.examine import Examiner, check_patterns
from ldslower.lint.findings import Diagnosis, Finding
from ldslower.lint.names import identifier_of, kernel_name
from ldslower.lint.selection import Selection
from ldslower.options import Options
from ldslower.simulate.completing import check_promises
from ldslower.toolchain import storage
from ldslower.toolchain.parallel import run_all

NAME = "compile_commands.json"

_DEVICE_SUFFIXES = (".hip", ".cu", ".cl", ".clcpp")
_ASKS_FOR_DEVICE = re.compile(r"(-x)?hip$|--?(offload-arch|cuda-gpu-arch|amdgpu-target)=|.*amdgcn-")
_ASKS_FOR_NVIDIA = re.compile(r"(.*/)?nvcc$|--(offload-arch|cuda-gpu-arch)=sm_")


class _Entry(msgspec.Struct, frozen=True):
    """One compile, in clang's JSON compilation database format."""

    directory: str
    file: str
    arguments: tuple[str, ...] = ()
    command: str = ""

    @property
    def path(self) -> Path:
        return Path(self.directory, self.file).resolve()


@dataclass(frozen=True)
class _Compiled:
    """What the front end made of one entry."""

    entry: _Entry
    source: Source | None = None
    modules: tuple[Path, ...] = ()
    """One for each processor, if it has LDS."""
    kernels: tuple[str, ...] = ()
    host: HostCode = field(default_factory=HostCode)
    failure: str = ""


def lint_project(build_dir: str, files: Sequence[str], options: Options, selection: Selection, jobs: int) -> Diagnosis:
    """Lints the named source files of a build, or all if there are none. Paths are given as from the working folder.

    A file that cannot be compiled or read is named in `failures`, and the others are still linted.
    """
    entries = _entries_in(build_dir)
    chosen = _chosen(entries, files)
    with file_errors(), tempfile.TemporaryDirectory(prefix="ldslower-") as name:
        compile_in = partial(_compile, Path(name).absolute())
        compiled = run_all(partial(compile_in, True), chosen, jobs, "Compiling")
        if not any((one.source and one.source.devices) or one.failure for one in compiled):
            raise LowerError(f"{'none of these files' if files else f'no file of {build_dir}'} has AMDGPU device code")
        names = {_identifier(kernel) for one in compiled if one.modules for kernel in one.kernels}
        compiled = run_all(partial(_with_host, names), compiled, jobs, "Reading launches")
        exported = _exported(compiled)
        unchosen = list(filterfalse(set(chosen).__contains__, entries)) if exported else []
        others = run_all(partial(compile_in, False), unchosen, jobs, "Listing")
        others = run_all(partial(_with_host, None if _lacks_sites(compiled) else exported), others, jobs, "Searching")
        launches = launches_by_file([one.host for one in (*compiled, *others)])[: len(compiled)]
        for found in launches:
            check_promises(found, options)
        if not any(one.failure for one in compiled):
            check_patterns([kernel for one in compiled for kernel in one.kernels], options, selection)
        work = list(zip(compiled, launches, strict=True))
        unread = tuple(
            f"the launches in {_from_here(one.entry.file, one.entry)} were not read: {one.failure}"
            for one in others
            if one.failure and mentions([str(one.entry.path)], exported)
        )
        return _joined(
            [*run_all(partial(_lint, options, selection), work, jobs, "Linting"), Diagnosis(failures=unread)]
        )


def _entries_in(build_dir: str) -> list[_Entry]:
    path = Path(build_dir) if Path(build_dir).is_file() else Path(build_dir, NAME)
    if not path.exists():
        raise LowerError(
            f"there is no {path}; CMake writes it with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON, and `bear -- make` does too"
        )
    try:
        text = storage.read_bytes(str(path)).decode("utf-8-sig")
        entries = msgspec.json.decode(text, type=list[_Entry])
        spelled = dict.fromkeys(_spelled_out(entry, path.parent) for entry in entries)
        # Bear also records the jobs that clang starts for a command.
        return [entry for entry in spelled if entry.arguments[1:2] != ("-cc1",)]
    except (LowerError, msgspec.MsgspecError, ValueError) as error:
        raise LowerError(f"{path} is not a compilation database: {error}") from None


def _spelled_out(entry: _Entry, folder: Path) -> _Entry:
    if not (words := entry.arguments or tuple(shlex.split(entry.command))):
        raise ValueError(f"the entry of {entry.file} has no command")
    # A build with `ldslower cc --` before its compiler may record that too.
    if "--" in words and "cc" in words[: words.index("--")]:
        words = words[words.index("--") + 1 :]
    directory = (folder / entry.directory).absolute()
    # From C++20 on, CMake gives each command a list of modules, which it writes only during the build.
    words = tuple(word for word in words if not re.fullmatch(r"@.*\.modmap", word) or (directory / word[1:]).exists())
    return _Entry(str(directory), entry.file, words)


def _chosen(entries: Sequence[_Entry], files: Sequence[str]) -> list[_Entry]:
    """A folder stands for the files below it."""
    chosen = dict.fromkeys(() if files else entries)
    for file in files:
        path = Path(file).resolve()
        if not (found := [entry for entry in entries if entry.path.is_relative_to(path)]):
            raise LowerError(f"{NAME} has no command for {file}; for a header, name a file that includes it")
        chosen |= dict.fromkeys(found)
    return list(chosen)


def _lacks_sites(compiled: Sequence[_Compiled]) -> bool:
    """Has some kernel none in these files? Then a macro in another file may paste its name together."""
    launches = launches_by_file([one.host for one in compiled])
    return any(
        not stub.is_local and stub.kernel not in found
        for one, found in zip(compiled, launches, strict=True)
        for stub in (one.host.stubs if one.modules else ())
    )


def _exported(compiled: Sequence[_Compiled]) -> set[str]:
    """The names of the kernels that other files can launch, in files with LDS."""
    return {_identifier(stub.kernel) for one in compiled if one.modules for stub in one.host.stubs if not stub.is_local}


def _identifier(kernel: str) -> str:
    """The word that the source uses for it."""
    return identifier_of(kernel_name(plain(kernel)))


def _compile(folder: Path, wants_device: bool, entry: _Entry) -> _Compiled:
    modules, kernels = list[Path](), list[str]()
    try:
        with _inside(entry.directory):
            source = _source_of(entry, Path(tempfile.mkdtemp(dir=folder)))
            for text in map(source.device_module, source.devices) if source and wants_device else ():
                kernels += (name for name, function in Module(text).functions.items() if function.is_kernel)
                if source and may_have_lds(text):
                    modules.append(source.folder / f"{len(modules)}.ll")
                    storage.write_all({str(modules[-1]): text})
    except LowerError as error:
        return _Compiled(entry, failure=str(error))
    return _Compiled(entry, source, tuple(modules), tuple(kernels))


def _with_host(names: Collection[str] | None, compiled: _Compiled) -> _Compiled:
    """Reads the host code if the file has LDS or mentions one of `names`, and in any case if that is None."""
    if (source := compiled.source) is None:
        return compiled
    try:
        with _inside(compiled.entry.directory):
            is_needed = compiled.modules or names is None or source.may_mention(names)
            host = source.host_code() if is_needed else HostCode()
    except LowerError as error:
        return replace(compiled, failure=str(error))
    return replace(compiled, host=_with_paths_from_here(host, compiled.entry))


@contextmanager
def _inside(directory: str) -> Iterator[None]:
    if not Path(directory).is_dir():
        raise LowerError(f"its command runs in {directory}, which is not there")
    with chdir(directory):
        yield


def _source_of(entry: _Entry, folder: Path) -> Source | None:
    """A project may have files for other compilers. A refusal counts only if the file looks like device code."""
    words = linker_inputs.expanded(entry.arguments)
    if any(map(_ASKS_FOR_NVIDIA.match, words)) and not any("=gfx" in word for word in words):
        return None
    # The compiler may come after launchers such as ccache. hipcc takes C++ for HIP without being told.
    programs = [Path(word).name for word in takewhile(lambda word: not word.startswith("-"), words)]
    is_for_device = entry.file.endswith(_DEVICE_SUFFIXES) or any(map(_ASKS_FOR_DEVICE.match, words))
    is_for_device |= "hipcc" in programs and not entry.file.endswith(".c")
    if not is_for_device and not any(("hip" in name or "clang" in name) and which(words[0]) for name in programs):
        return None
    sources = front_end.sources_of(entry.arguments, folder)
    if sources is None and is_for_device:
        raise LowerError(_refusal(words, folder))
    # A command with several sources has an entry for each.
    return next(
        (one for one in sources or () if len(sources or ()) == 1 or Path(one.path).resolve() == entry.path), None
    )


def _refusal(command: Sequence[str], folder: Path) -> str:
    with tempfile.TemporaryFile(dir=folder) as log:
        words = with_flag(front_end.without_files(command), "-###")
        processes.run(words, stdin=subprocess.DEVNULL, stdout=log, stderr=log, has_children=True)
        log.seek(0)
        return front_end.first_error(os.fsdecode(log.read())) or f"{command[0]} lists no jobs for -###, as clang does"


def _from_here(file: str, entry: _Entry) -> str:
    """The compiler's paths start at its own working folder."""
    path = Path(entry.directory, file).resolve()
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def _with_paths_from_here(host: HostCode, entry: _Entry) -> HostCode:
    def moved(position: Position) -> Position:
        calls = tuple(map(moved, position.inlined_at))
        return replace(position, file=_from_here(position.file, entry), inlined_at=calls)

    launches = (replace(site.launch, site=site.launch.site and moved(site.launch.site)) for site in host.sites)
    return replace(host, sites=tuple(replace(site, launch=one) for site, one in zip(host.sites, launches, strict=True)))


def _lint(options: Options, selection: Selection, work: tuple[_Compiled, Launches]) -> Diagnosis:
    compiled, launches = work
    name, failure, diagnosis = _from_here(compiled.entry.file, compiled.entry), compiled.failure, Diagnosis()
    for path in compiled.modules:
        try:
            examiner = Examiner(storage.read_module(str(path)), name, options)
            diagnosis += examiner.examine(selection, launches, may_fork=True)
        except LowerError as error:
            failure = str(error)
    return diagnosis + Diagnosis(failures=(f"{name} was not linted: {failure}",) if failure else ())


def _joined(results: Sequence[Diagnosis]) -> Diagnosis:
    """A kernel in a header is compiled with each file that includes it, and its findings are kept once."""
    whole, distinct = sum(results, Diagnosis()), dict[object, Finding]()
    for finding in whole.findings:
        distinct.setdefault((finding.kernel, finding.variable, finding.fault), finding)
    return replace(whole, findings=tuple(distinct.values()))
