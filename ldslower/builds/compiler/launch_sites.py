"""How `ldslower cc` gets at the host code of the command's sources, and what the layout takes from it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from ldslower.builds.compiler import front_end
from ldslower.builds.compiler.build import Build, tell
from ldslower.builds.compiler.front_end import Source
from ldslower.builds.compiler.jobs import Job
from ldslower.builds.host.launches import HostCode, Launches, launches_by_file
from ldslower.errors import LowerError
from ldslower.simulate.completing import check_promises
from ldslower.simulate.launch import Launch

# Earlier versions print such a dump to standard error.
_FIRST_TO_DUMP = 22
_DUMPING = "-print-before-pass-number=1", "-print-module-scope"


class Sources:
    """The sources of one command. Their host code is read once, when it is first asked for."""

    def __init__(self, build: Build, command: Sequence[str]) -> None:
        self._build, self._command = build, command
        self._dumps = build.folder / "host"
        self.failures: list[str] = []

    @cached_property
    def listed(self) -> list[Source]:
        """Standard input and a pipe cannot be read again, so they are left out."""
        sources = front_end.sources_of(self._command, self._build.new_folder()) or []
        return [source for source in sources if source.path != "-" and Path(source.path).is_file()]

    @cached_property
    def hosts(self) -> list[HostCode]:
        """For each of `listed`."""
        dump = min(self._dumps.glob("*.ll"), default=None)
        return [self.host_code(source, dump) for source in self.listed]

    def host_code(self, source: Source, dump: Path | None = None) -> HostCode:
        try:
            return source.host_code(dump)
        except LowerError as error:
            self.failures.append(f"the launches in {source.path} were not read: {error}")
            return HostCode()

    @property
    def launches(self) -> list[Launches]:
        return launches_by_file(self.hosts)

    def with_dump(self, jobs: Sequence[Job]) -> Sequence[Job]:
        """Has the host's compile print its module as it goes, which spares a second run of the front end.

        LLVM only prints, before its first pass, so the object is the same.
        """
        hosts = [job for job in jobs if job.is_compile and not job.is_for_device]
        if len(hosts) != 1 or hosts[0].words[-2] != "hip" or (self._build.version or 0) < _FIRST_TO_DUMP:
            return jobs
        words = hosts[0].with_locations().words
        if any(word.lstrip("-").startswith(("print-", "ir-dump")) for word in words):
            return jobs
        flags = [word for option in (*_DUMPING, f"-ir-dump-directory={self._dumps}") for word in ("-mllvm", option)]
        return [Job((*words[:2], *flags, *words[2:])) if job is hosts[0] else job for job in jobs]

    def advised(self) -> Build:
        """The build, with the launches at which its reports and `--relayout` should count cycles.

        It refuses a `--launch` that the host code contradicts.
        """
        options, joined = self._build.request.options, dict[str, tuple[Launch, ...]]()
        for launches in self.launches:
            check_promises(launches, options)
            for kernel, found in launches.items():
                joined[kernel] = tuple(dict.fromkeys([*joined.get(kernel, ()), *found]))
        return replace(self._build, launches=tuple(joined.items()))

    def tell_of_failures(self) -> None:
        """Only once the compiler has ended well, since an error in the source is for it to report."""
        for failure in dict.fromkeys(self.failures):
            tell("warning", failure)
