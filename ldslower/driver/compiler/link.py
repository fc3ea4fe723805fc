"""A device link in two halves: lld links and optimises, ldslower lowers the result, and lld generates code from it."""

from collections.abc import Mapping
from pathlib import Path
from typing import IO

from ldslower.driver.compiler import linker_inputs, processes
from ldslower.driver.compiler.build import Build, remove_output
from ldslower.driver.compiler.generators import Lld
from ldslower.driver.compiler.jobs import Job
from ldslower.driver.compiler.linker_inputs import Code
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
# A cached module would not be optimised, and so not be saved.
_CACHES = ("--thinlto-cache-dir", "--thinlto-cache-dir=", "-plugin-opt=cache-dir=", "--plugin-opt=cache-dir=")
_DEPENDENCIES = ("--dependency-file", "--dependency-file=")
_MAKES_NO_CODE = ("emit-llvm", "thinlto-index-only")


def link(build: Build, job: Job, log: IO[bytes] | None = None) -> int:
    """Does what `job` would, and returns its exit status. Messages go to `log`, or else to standard error."""
    whole = Job(tuple(linker_inputs.with_libraries_found(linker_inputs.expanded(job.words))))
    flags = Job(tuple(_as_plain_file(build, word) for word in whole.without(["-o", *_CACHES, *_DEPENDENCIES]).words))
    output = whole.value("-o") or "a.out"
    kinds = {word: kinds for word in flags.words[1:] if (kinds := linker_inputs.code_in(word))}
    makes_code = not any(word.startswith("-") and word.endswith(_MAKES_NO_CODE) for word in flags.words)
    if not makes_code or not any("bitcode" in found for found in kinds.values()):
        return processes.run(job.words, stderr=log)
    if whole.without(_DEPENDENCIES) != whole:
        # Only the plain link names the user's own inputs in that file. Its output is not wanted.
        build.capture(whole)
        remove_output(output)
    with build.new_log() as messages:
        try:
            _link_in_halves(build, flags, kinds, output, messages)
        except LowerError as error:
            if build.request.has_limits:
                processes.show(messages, log)
                raise
            return build.conclude_without_us(processes.run(job.words, stderr=log), error)
        processes.show(messages, log)
    return 0


def _as_plain_file(build: Build, word: str) -> str:
    """A thin archive names its members by their paths from it, so no link to it from elsewhere would work."""
    if not linker_inputs.is_thin_archive(word):
        return word
    copy = build.new_folder() / Path(word).name
    build.run_tool("llvm-ar", "qcL", "--format=gnu", copy, word)
    return str(copy)


def _link_in_halves(build: Build, flags: Job, kinds: Mapping[str, set[Code]], output: str, log: IO[bytes]) -> None:
    build.check_version()
    if mixed := next((word for word, found in kinds.items() if len(found) > 1), None):
        raise LowerError(f"{mixed} holds both bitcode and machine code")
    inputs = [word for word, found in kinds.items() if "bitcode" in found]
    optimised, is_full_lto = _optimise(build, flags, inputs, log)

    from ldslower.driver.compiler.device import Optimised, lower_and_generate

    is_whole = len(inputs) == len(kinds) and not {"-r", "--relocatable"}.intersection(flags.words)
    module = Optimised(optimised, Path(build.output).name, flags.linked_processor, is_whole)
    lower_and_generate(build, module, Lld(flags, frozenset(inputs), is_full_lto), output, log)


def _optimise(build: Build, flags: Job, inputs: list[str], log: IO[bytes]) -> tuple[Path, bool]:
    """Returns one module with all that the link would generate code from, and whether full LTO made all of it."""
    folder = build.new_folder()
    # ThinLTO saves a module beside its input, so the inputs are given names in our folder.
    links = {word: folder / f"{index:06}" / Path(word).name for index, word in enumerate(inputs)}
    for word, path in links.items():
        path.parent.mkdir()
        path.symlink_to(Path(word).absolute())
    job = Job(tuple(str(links.get(word, word)) for word in flags.words))
    build.run(job.plus(*_ONLY_OPTIMISE, "-o", str(folder / "linked")), log)
    modules = sorted(folder.rglob("*.precodegen.bc"))
    if not modules:
        raise LowerError("lld saved no optimised module")
    if len(modules) == 1:
        return modules[0], modules[0].parent == folder
    # The modules of ThinLTO were optimised apart, as the user asked. Joining them now changes no function.
    build.run_tool("llvm-link", *modules, "-o", folder / "joined.bc")
    return folder / "joined.bc", False
