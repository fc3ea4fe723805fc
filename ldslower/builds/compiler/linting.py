"""`cc --lint`: lints the device modules of a command, once the compiler has ended well.

The build's own jobs keep source lines for it, with `Job.with_locations`. A job that writes bitcode cannot do that
without changing its output. Its source then goes through the front end once more, with line tables, if it has findings.
"""

import pickle
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import click

from ldslower.amdgpu.patterns import setting_for
from ldslower.builds.compiler import front_end
from ldslower.builds.compiler.build import Build, remove_output, tell
from ldslower.builds.compiler.front_end import Source
from ldslower.builds.compiler.launch_sites import Sources
from ldslower.builds.host.launches import Launches, launches_by_file
from ldslower.errors import LowerError
from ldslower.ir.lexer import unquote
from ldslower.lint.findings import Diagnosis
from ldslower.lint.selection import Selection
from ldslower.toolchain import storage

_KEPT = "kept.pickle"


@dataclass(frozen=True)
class Kept:
    """A device module as it came to be laid out. That may have been in another process, which stood in for lld."""

    name: str
    label: str
    text: str
    processor: str
    features: str
    spare: Mapping[str, int]
    """The bytes that each kernel's final frame leaves for dynamic LDS. Empty if it was not laid out."""

    def save(self, folder: Path) -> None:
        (folder / _KEPT).write_bytes(pickle.dumps(self))


def lint(build: Build, sources: Sources) -> int:
    """Prints and saves the findings, and returns the command's exit status."""
    from ldslower.lint.text import lines_of

    if build.request.options.launches:
        tell("note", "--launch fixes the group in the code that is built; to advise only lint, use --assume-launch")
    if not (results := list(_diagnoses(build, sources))):
        return 0
    diagnosis, request = sum(results, Diagnosis()), build.request
    for line in lines_of(diagnosis, request.verbose):
        click.echo(line, err=True)
    for failure in diagnosis.failures:
        tell("error" if request.lint_errors else "warning", failure)
    if request.report_dir is not None:
        _save(build, diagnosis, request.report_dir)
    if not request.lint_errors or not (diagnosis.has_errors or diagnosis.failures or sources.failures):
        return 0
    # A build tool would take an output that stays for a good one, and pass the next time.
    for output in build.outputs:
        remove_output(output)
    return 1


def _diagnoses(build: Build, sources: Sources) -> Iterator[Diagnosis]:
    loaded: list[Kept] = [pickle.loads(path.read_bytes()) for path in build.folder.glob(f"*/{_KEPT}")]
    kept = sorted(loaded, key=lambda module: (module.name, module.processor, module.text))
    owners = [_owner(module, sources.listed) for module in kept]
    for module in (module for module, owner in zip(kept, owners, strict=True) if owner is None):
        yield _examined(build, module, _unambiguous(sources.launches))
    for index, source in enumerate(sources.listed):
        own = [module for module, owner in zip(kept, owners, strict=True) if owner == index]
        if own:
            found = sum((_examined(build, module, _launches(module, sources, index)) for module in own), Diagnosis())
            needs_lines = found.findings and not all("!DILocation(" in module.text for module in own)
            yield _from_source(build, sources, index, own) if needs_lines else found
        elif source.devices and None not in owners:
            # The compiler ran by itself, as it does with a setting that `cc` does not know.
            yield _from_source(build, sources, index, own)


def _owner(module: Kept, sources: list[Source]) -> int | None:
    """The source that the module was made of. A link's module may come from several."""
    named = [index for index, source in enumerate(sources) if Path(source.path).name == module.name]
    if len(sources) == 1 and sources[0].is_hip and not any("-fgpu-rdc" in job.words for job in sources[0].devices):
        return 0
    return named[0] if len(named) == 1 else None


def _launches(module: Kept, sources: Sources, index: int) -> Launches:
    """Most files of a project have no LDS, and their host code need not be read."""
    return sources.launches[index] if front_end.may_have_lds(module.text) else {}


def _unambiguous(by_file: list[Launches]) -> Launches:
    """Two files may each have a static kernel of one name."""
    counts = Counter(kernel for launches in by_file for kernel in launches)
    return {kernel: found for launches in by_file for kernel, found in launches.items() if counts[kernel] == 1}


def _from_source(build: Build, sources: Sources, index: int, laid: list[Kept]) -> Diagnosis:
    source, hosts, diagnosis = sources.listed[index], list(sources.hosts), Diagnosis()
    if any(site.launch.site is None for site in hosts[index].sites):
        hosts[index] = sources.host_code(source)
    name, launches = Path(source.path).name, launches_by_file(hosts)[index]
    for job in source.devices:
        processor = job.value("-target-cpu")
        bare = Kept(name, f"{name} (IR)", "", processor, "", {})
        module = next((module for module in laid if module.processor == processor), bare)
        try:
            diagnosis += _examined(build, replace(module, text=source.device_module(job)), launches)
        except LowerError as error:
            diagnosis += Diagnosis(failures=(f"{name} was not linted: {error}",))
    return diagnosis


def _examined(build: Build, module: Kept, launches: Launches) -> Diagnosis:
    if not front_end.may_have_lds(module.text):
        return Diagnosis()
    from ldslower.lint.examine import Examiner

    options = replace(build.request.options, mcpu=module.processor or None, mattr=module.features)
    ignored = list(build.request.lint_ignore)
    for kernel, spare in module.spare.items():
        # Lint sees the variables side by side, but in the frame that was built they may share bytes.
        added = [launch.dynamic_bytes or 0 for launch in launches.get(kernel, ())]
        if max([*added, setting_for(kernel, options.dynamic_sizes) or 0]) <= spare:
            ignored.append(f"{unquote(kernel)}=lds-limit")
    try:
        examiner = Examiner(module.text, module.label, options)
        return examiner.examine(Selection.of((), ignored), launches, may_fork=True)
    except LowerError as error:
        return Diagnosis(failures=(f"{module.name} was not linted: {error}",))


def _save(build: Build, diagnosis: Diagnosis, folder: str) -> None:
    """A clean result is saved too, so that it replaces the findings of the last build."""
    path = Path(folder, f"{build.report_stem(Path(build.output).name)}.lint.json")
    try:
        storage.write_all({str(path): diagnosis.as_json() + "\n"}, folder)
    except LowerError as error:
        tell("warning", f"the findings of {build.output} were not saved: {error}")
