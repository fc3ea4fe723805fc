"""A device link in two halves: lld links and optimises, ldslower lowers the result, and lld generates code from it."""

import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO

from ldslower.driver.compiler import marks, processes
from ldslower.driver.compiler.build import Build
from ldslower.driver.compiler.jobs import Job
from ldslower.errors import LowerError

_BITCODE = (b"BC\xc0\xde", b"\xde\xc0\x17\x0b")
_ARCHIVE = b"!<arch>\n"
_THIN_ARCHIVE = b"!<thin>\n"
_ELF = b"\x7fELF"
_MEMBER_HEADER = 60

# lld saves each module as its code generator would get it. LLVM's own LDS pass, which ends the optimiser's pipeline
# in full LTO, would leave nothing to decide, and the code generator is stopped before it starts.
_ONLY_OPTIMISE = (
    "--save-temps",
    "--lto-partitions=1",
    "--lto-emit-asm",
    "-plugin-opt=-amdgpu-enable-lower-module-lds=false",
    "-plugin-opt=-stop-before=pre-isel-intrinsic-lowering",
)
# A cached module would not be optimised, and so not be saved.
_NOT_WHILE_OPTIMISING = ("-o", "--thinlto-cache-dir", "--thinlto-cache-dir=", "-plugin-opt=cache-dir=")


def link(build: Build, job: Job, log: IO[bytes] | None = None) -> int:
    """Does what `job` would, and returns its exit status. Messages go to `log`, or else to standard error."""
    whole = Job(tuple(_with_libraries_found(_expanded(job.words))))
    kinds = {word: kinds for word in whole.without(["-o"]).words[1:] if (kinds := _kinds_in(word))}
    if not any("bitcode" in found for found in kinds.values()):
        return processes.run(job.words, stderr=log)
    folder = build.new_folder()
    with (folder / "messages").open("a+b", buffering=0) as messages:
        try:
            _link_in_halves(build, whole, kinds, folder, messages)
        except LowerError as error:
            if build.request.has_limits:
                _show(messages, log)
                raise
            # The linker alone gives its own verdict in its own words.
            if (status := processes.run(job.words, stderr=log)) == 0:
                build.warn(str(error))
            return status
        _show(messages, log)
    return 0


def _show(messages: IO[bytes], log: IO[bytes] | None) -> None:
    messages.seek(0)
    shutil.copyfileobj(messages, log or sys.stderr.buffer)
    sys.stderr.flush()


def _link_in_halves(build: Build, job: Job, kinds: dict[str, set[str]], folder: Path, log: IO[bytes]) -> None:
    if any("elf" in found and "bitcode" in found for found in kinds.values()):
        raise LowerError("an archive holds both bitcode and machine code")
    inputs = [word for word, found in kinds.items() if "bitcode" in found]
    optimised = _optimise(build, job, inputs, folder, log)

    from ldslower.driver.compiler.device import lower_bitcode

    is_final = len(inputs) == len(kinds) and not {"-r", "--relocatable"}.intersection(job.words)
    lowered = lower_bitcode(build, optimised, Path(build.output).name, job.linked_processor, is_final)
    # The level of the code generator follows that of the optimiser, unless it is given.
    level = next((word[-1] for word in reversed(job.words) if word[:-1] in ("-plugin-opt=O", "--lto-O")), "2")
    has_level = any(word.startswith("--lto-CGO") for word in job.words)
    if not has_level and not _accepts(job, "--lto-CGO2"):
        raise LowerError("this lld cannot generate optimised code without optimising again; LLVM 17 and later can")
    words = [str(lowered) if word == inputs[0] else word for word in job.words if word not in inputs[1:]]
    _run([*words, "--lto-O0", *[f"--lto-CGO{max(level, '2')}"] * (not has_level)], folder, log)
    if Path(job.value("-o")).is_file():
        marks.mark_object(build, Path(job.value("-o")))


def _accepts(job: Job, flag: str) -> bool:
    quiet = subprocess.DEVNULL
    flavour = ["-flavor", "gnu"] * (job.value("-flavor") == "gnu")
    return processes.run([job.words[0], *flavour, flag, "--version"], stdout=quiet, stderr=quiet) == 0


def _optimise(build: Build, job: Job, inputs: Sequence[str], folder: Path, log: IO[bytes]) -> Path:
    """Returns one module with all that the link would generate code from."""
    # ThinLTO saves a module beside its input, so the inputs are given names in our folder.
    links = {word: folder / f"{index:06}" / Path(word).name for index, word in enumerate(inputs)}
    for word, path in links.items():
        path.parent.mkdir()
        if _head(word) == _THIN_ARCHIVE:
            build.run_tool("llvm-ar", "qcL", path, word)
        else:
            path.symlink_to(Path(word).absolute())
    words = [str(links.get(word, word)) for word in job.without(_NOT_WHILE_OPTIMISING).words]
    _run([*words, *_ONLY_OPTIMISE, "-o", str(folder / "linked")], folder, log)
    modules = sorted(folder.rglob("*.precodegen.bc"))
    if not modules:
        raise LowerError("lld saved no optimised module")
    if len(modules) == 1:
        return modules[0]
    # The modules of ThinLTO were optimised apart, as the user asked. Joining them now changes no function.
    build.run_tool("llvm-link", *modules, "-o", folder / "joined.bc")
    return folder / "joined.bc"


def _run(words: Sequence[str], folder: Path, log: IO[bytes]) -> None:
    """The arguments go into a file, since there may be more than a command line holds."""
    start = 3 if words[1] == "-flavor" else 1
    quoted = ('"' + word.replace("\\", "\\\\").replace('"', '\\"') + '"' for word in words[start:])
    (folder / "arguments").write_bytes(os.fsencode("\n".join(quoted)))
    if status := processes.run([*words[:start], f"@{folder / 'arguments'}"], stderr=log):
        raise LowerError(f"{Path(words[0]).name} ended with status {status}")


def _expanded(words: Sequence[str]) -> list[str]:
    return [part for word in words for part in (_expanded(_read_words(word[1:])) if _is_list(word) else [word])]


def _is_list(word: str) -> bool:
    return word.startswith("@") and os.path.isfile(word[1:])  # noqa: PTH113


def _read_words(path: str) -> list[str]:
    try:
        return shlex.split(os.fsdecode(Path(path).read_bytes()))
    except (OSError, ValueError) as error:
        raise LowerError(f"cannot read the response file {path}: {error}") from None


def is_device_link(job: Job) -> bool:
    return Job(tuple(_expanded(job.words))).is_device_link


def _with_libraries_found(words: Sequence[str]) -> Iterator[str]:
    """Replaces `-lNAME` with the path of its archive."""
    joined: list[str] = []
    for word in words:
        joined.append(joined.pop() + word if joined[-1:] in (["-L"], ["-l"]) else word)
    folders = [word[2:] for word in joined if word.startswith("-L")]
    for word in joined:
        name = word[3:] if word.startswith("-l:") else f"lib{word[2:]}.a"
        paths = (str(Path(folder, name)) for folder in folders if word.startswith("-l"))
        yield next(filter(_head, paths), word)


def _head(path: str) -> bytes:
    try:
        if not Path(path).is_file():
            return b""
        with Path(path).open("rb") as stream:
            return stream.read(len(_ARCHIVE))
    except OSError:
        return b""


def _kinds_in(path: str) -> set[str]:
    """Whether a file, or the members of an archive, are `bitcode` or `elf`."""
    head = _head(path)
    if head == _THIN_ARCHIVE:
        return {"bitcode"}
    heads = list(_member_heads(path)) if head == _ARCHIVE else [head]
    return {"elf" if head.startswith(_ELF) else "bitcode" for head in heads if head.startswith((_ELF, *_BITCODE))}


def _member_heads(path: str) -> Iterator[bytes]:
    with Path(path).open("rb") as stream:
        start = len(_ARCHIVE)
        while stream.seek(start) and (size := stream.read(_MEMBER_HEADER)[48:58].strip()).isdigit():
            yield stream.read(len(_ELF))
            start += _MEMBER_HEADER + int(size) + int(size) % 2
