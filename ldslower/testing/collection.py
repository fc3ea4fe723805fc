"""Makes a test of each `.ll` and `.llir` file in the folders of `ldslower_fixtures`."""

import contextlib
import os
from collections.abc import Iterator, Mapping
from fnmatch import fnmatch
from functools import partial
from pathlib import Path

import pytest

from ldslower.errors import LowerError
from ldslower.testing import run_lines, summary
from ldslower.testing.choices import lint_level
from ldslower.testing.conditions import conditions_of
from ldslower.testing.fixture import Fixture, MissingToolError
from ldslower.testing.substitutions import commands_of

_SUFFIXES = (".ll", ".llir")


class Fixtures:
    """The hooks that are active once a project has named its folders."""

    def __init__(self, config: pytest.Config) -> None:
        self._folders = [Path(os.path.normpath(folder)) for folder in config.getini("ldslower_fixtures")]
        self._entered: set[Path] = set()
        for folder in self._folders:
            if not folder.is_dir():
                raise pytest.UsageError(f"ldslower_fixtures: {folder} is not a folder. Quote a name that has spaces.")
        for prelude in config.getini("ldslower_prelude"):
            if not prelude.is_file():
                raise pytest.UsageError(f"ldslower_prelude: {prelude} is not a file.")
        lint_level(config)
        if config.args_source is pytest.Config.ArgsSource.TESTPATHS:
            # A plain `pytest` runs the fixtures, even where `testpaths` does not lead to them.
            for folder in sorted(self._folders):
                if not any(folder.is_relative_to(config.rootpath / argument) for argument in config.args):
                    config.args = [*config.args, str(folder)]

    def _holds(self, path: Path) -> bool:
        return any(path.is_relative_to(folder) for folder in self._folders)

    @pytest.hookimpl(tryfirst=True)
    def pytest_ignore_collect(self, collection_path: Path, config: pytest.Config) -> bool | None:
        """Enters a folder that pytest passes over, such as `build`, but only on the way to the fixtures."""
        is_behind_one = collection_path.parent in self._entered
        if not any(folder.is_relative_to(collection_path) for folder in self._folders):
            return True if is_behind_one and not self._holds(collection_path) else None
        if is_behind_one or any(fnmatch(collection_path.name, one) for one in config.getini("norecursedirs")):
            self._entered.add(collection_path)
            return False
        return None

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
        # Editors and macOS put hidden files beside a file, under its name.
        is_fixture = file_path.suffix.lower() in _SUFFIXES and not file_path.name.startswith(".")
        return FixtureFile.from_parent(parent, path=file_path) if is_fixture and self._holds(file_path) else None


class FixtureFile(pytest.File):
    """One module's file. Its one test is called `run` if it has `RUN` lines, and otherwise `baseline`."""

    def collect(self) -> Iterator[pytest.Item]:
        fixture = Fixture.read(self.path)

        def test(request: pytest.FixtureRequest, tmp_path: Path) -> None:
            _conclude(fixture, request, tmp_path)

        yield FixtureTest.from_parent(self, name="run" if fixture.directives("RUN") else "baseline", callobj=test)


class FixtureTest(pytest.Function):
    """The test of one module. It poses as a test function, so that pytest gives it `tmp_path` and autouse fixtures."""

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.path.name


def _conclude(fixture: Fixture, request: pytest.FixtureRequest, scratch: Path) -> None:
    """Runs the test, and turns what went wrong into a failure or a skip without a traceback."""
    expected_failure = ""
    try:
        conditions = conditions_of(
            fixture, " ".join(request.config.getini("ldslower_features")).replace(",", " ").split()
        )
        if conditions.skip:
            pytest.skip(conditions.skip)
        commands = commands_of(fixture, scratch)
        # Up to here an error is in the fixture's comments, and so is not the failure that they expect.
        expected_failure = conditions.expected_failure
        _run(fixture, commands, request, scratch)
        if not expected_failure:
            return
        failure = f"{fixture.path.name} passes, but it has {expected_failure}"
    except MissingToolError as error:
        if not os.environ.get("LDSLOWER_REQUIRE_TOOLS"):
            pytest.skip(str(error))
        failure = str(error)
    except LowerError as error:
        if expected_failure:
            pytest.xfail(expected_failure)
        failure = str(error)
    pytest.fail(failure.encode("utf-8", "backslashreplace").decode(), pytrace=False)


def _run(fixture: Fixture, commands: Mapping[int, str], request: pytest.FixtureRequest, scratch: Path) -> None:
    config = request.config
    if commands:
        run_lines.run(fixture, commands, scratch, config.rootpath, config.getini("ldslower_prelude"))
        return
    from ldslower.testing import lowering

    arguments, is_update = config.getini("ldslower_options"), config.getoption("ldslower_update")
    with contextlib.chdir(config.rootpath):
        note = lowering.run(
            fixture, arguments, is_update, lint_level(config), partial(summary.record_gaps, request.node)
        )
    if note:
        summary.record_note(request.node, note)
