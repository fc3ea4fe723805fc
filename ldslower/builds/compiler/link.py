"""A device link in two halves: lld links and optimises, ldslower lowers the result, and lld generates code from it."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO

from ldslower.builds.compiler import linker_inputs, marks, processes, settings
from ldslower.builds.compiler.build import Build, remove_output
from ldslower.builds.compiler.generators import Lld
from ldslower.builds.compiler.jobs import Job
from ldslower.builds.compiler.linker_inputs import Code
from ldslower.builds.compiler.settings import Setting
from ldslower.errors import LowerError

# lld saves each module as its code generator would get it. LLVM's own LDS pass, which ends the optimiser's pipeline
# in full LTO, would leave nothing to decide, and the code generator is stopped before it starts.
_ONLY_OPTIMISE = (
    "--save-temps",
    "--lto-partitions=1",
    "--lto-emit-asm",
    "-plugin-opt=-amdgpu-enable-lower-module-lds=false",
    "-plugin-opt=-stop-before=pre-isel-intrinsic-lowering",
)
_KEEP_USE_LISTS = "-plugin-opt=-preserve-bc-uselistorder"
_FIRST_TO_KEEP_USE_LISTS = 22
# A cached module would not be optimised, and so not be saved. The halves name their own output and inputs.
_LEFT_OUT = re.compile(r"-o$|-+(thinlto-cache-dir|plugin-opt=cache-dir|dependency-file)=")
_OF_MACHINE_CODE = re.compile(r"-+(Map|plugin-opt=dwo_dir)=")
_REMARKS_FILE = re.compile(r"-+plugin-opt=opt-remarks-filename=(.*)", re.DOTALL)
_PARTITIONS = re.compile(r"-+(?:plugin-opt=)?lto-partitions=(.*)")
_ONLY_INDEXES = re.compile(r"-+(plugin-opt=)?thinlto-index-only(=.*)?", re.DOTALL)


def link(build: Build, job: Job, log: IO[bytes] | None = None) -> int:
    """Does what `job` would, and returns its exit status. Messages go to `log`, or else to standard error."""
    whole = _spelled_out(job)
    has_bitcode = any(map(_may_hold_bitcode, whole.without(["-o"]).words[1:]))
    if not has_bitcode or any(map(_ONLY_INDEXES.fullmatch, whole.words)):
        return processes.run(job.words, stderr=log)
    with build.new_log() as messages:
        try:
            _link_in_halves(build, job, whole, messages)
        except LowerError as error:
            if build.request.must_lower:
                processes.show(messages, log)
                raise
            return build.conclude_without_us(processes.run(job.words, stderr=log), error)
        processes.show(messages, log)
    return 0


def takes_only(job: Job, path: str) -> bool:
    """Is it certain that no other code will ever be linked with this file?"""
    try:
        listed = settings.of_link(_spelled_out(job).words[1:])
    except LowerError:
        return False
    return _files_in(listed) == [path] and not _is_partial(listed)


def append_remarks(later: Path, path: str) -> None:
    """`-fsave-optimization-record` wants the remarks of both halves."""
    if later.exists():
        with Path(path).open("ab") as stream:
            stream.write(later.read_bytes())


def _spelled_out(job: Job) -> Job:
    return Job(tuple(linker_inputs.with_libraries_found(linker_inputs.expanded(job.words))))


def _may_hold_bitcode(word: str) -> bool:
    return linker_inputs.is_thin_archive(word) or "bitcode" in linker_inputs.code_in(word)


def _files_in(listed: Sequence[Setting]) -> list[str]:
    return [one[0] for one in listed if not one[0].startswith("-")]


def _is_partial(listed: Sequence[Setting]) -> bool:
    return any(one[0] in ("-r", "-relocatable", "--relocatable") for one in listed)


def _last_value(pattern: re.Pattern[str], listed: Sequence[Setting]) -> str:
    return next((found[1] for one in reversed(listed) if (found := pattern.fullmatch(one[0]))), "")


def _as_plain_file(build: Build, word: str) -> str:
    """A thin archive names its members by their paths from it, so no link to it from elsewhere would work."""
    if not linker_inputs.is_thin_archive(word):
        return word
    copy = build.new_folder() / Path(word).name
    build.run_tool("llvm-ar", "qcL", "--format=gnu", copy, word)
    return str(copy)


def _link_in_halves(build: Build, job: Job, whole: Job, log: IO[bytes]) -> None:
    build.check_version()
    if any(word.startswith("-") and word.endswith("emit-llvm") for word in whole.words):
        raise LowerError("the link makes bitcode, and no machine code")
    given, output = settings.of_link(whole.words[1:]), whole.value("-o") or "a.out"
    listed = [(_as_plain_file(build, one[0]), *one[1:]) for one in given if not _LEFT_OUT.match(one[0])]
    kinds = {path: linker_inputs.code_in(path) for path in _files_in(listed)}
    if not (inputs := [path for path, found in kinds.items() if "bitcode" in found]):
        build.run(whole, log)
        return
    _check_inputs(listed, kinds)
    if any(one[0].lstrip("-").startswith("dependency-file=") for one in given):
        # Only the plain link names the user's own inputs in that file. Its output is not wanted.
        build.capture(whole)
        remove_output(output)
    modules = _optimise(build, job.words[0], listed, inputs, log)

    from ldslower.builds.compiler.device import Optimised, lay_out

    is_whole = not any("machine code" in found for found in kinds.values()) and not _is_partial(listed)
    module = Optimised(_joined(build, modules), Path(build.output).name, whole.linked_processor, is_whole)
    remarks, later_remarks = _last_value(_REMARKS_FILE, listed), build.new_folder() / "remarks"
    second = (*listed, *[(f"-plugin-opt=opt-remarks-filename={later_remarks}",)] * bool(remarks))
    is_full_lto = len(modules) == 1 and modules[0].name.startswith("linked.0.")
    laid = lay_out(build, module, Lld(job.words[0], second, frozenset(inputs), is_full_lto))
    # Several modules stay joined even so: apart, a function's LDS may be out of its kernel's sight.
    if laid.is_as_given and len(modules) == 1:
        log.truncate(0)
        build.run(whole, log)
        marks.mark(build, output)
    else:
        laid.deliver(output, log)
        append_remarks(later_remarks, remarks)
    laid.report()


def _check_inputs(listed: Sequence[Setting], kinds: Mapping[str, set[Code]]) -> None:
    is_in_library = takes_whole_archives = False
    for word, *_ in listed:
        option = word.lstrip("-") if word.startswith("-") else ""
        is_in_library = option == "start-lib" or (is_in_library and option != "end-lib")
        takes_whole_archives = option == "whole-archive" or (takes_whole_archives and option != "no-whole-archive")
        if word not in kinds:
            continue
        is_archive = linker_inputs.is_archive(word)
        if len(kinds[word]) > 1:
            raise LowerError(f"{word} holds both bitcode and machine code")
        if not kinds[word] and not is_archive:
            raise LowerError(f"{word} is neither bitcode nor machine code, and might bring more into the link")
        # The optimiser may remove the only mention of a member, and the second half would then leave it out.
        if "machine code" in kinds[word] and (is_in_library or (is_archive and not takes_whole_archives)):
            raise LowerError(f"{word} is a library of machine code, from which each half might take other members")


def _optimise(build: Build, program: str, listed: Sequence[Setting], inputs: list[str], log: IO[bytes]) -> list[Path]:
    """Returns the modules that the link would generate code from."""
    folder = build.new_folder()
    # ThinLTO saves a module beside its input, so the inputs are given names in our folder.
    links = {word: folder / f"{index:06}" / Path(word).name for index, word in enumerate(inputs)}
    for word, path in links.items():
        path.parent.mkdir()
        path.symlink_to(Path(word).absolute())
    words = [str(links.get(word, word)) for one in listed if not _OF_MACHINE_CODE.match(one[0]) for word in one]
    # lld hands each of several partitions to its code generator as bitcode, so the plain link loses that order too.
    if (build.version or 0) >= _FIRST_TO_KEEP_USE_LISTS and not _is_partitioned(listed):
        words.append(_KEEP_USE_LISTS)
    build.run(Job((program, *words, *_ONLY_OPTIMISE, "-o", str(folder / "linked"))), log)
    if not (modules := sorted(folder.rglob("*.precodegen.bc"))):
        raise LowerError("lld saved no optimised module")
    return modules


def _is_partitioned(listed: Sequence[Setting]) -> bool:
    return _last_value(_PARTITIONS, listed) not in ("", "1") and ("-plugin-opt=thinlto",) not in listed


def _joined(build: Build, modules: Sequence[Path]) -> Path:
    """The modules of ThinLTO were optimised apart, as the user asked. Joining them now changes no function."""
    if len(modules) == 1:
        return modules[0]
    joined = build.new_folder() / "joined.bc"
    build.run_tool("llvm-link", *modules, "-o", joined)
    return joined
