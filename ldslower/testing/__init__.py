"""The pytest plugin; docs/pytest.md is its manual.

pytest loads this module in every project that has ldslower installed. So it only declares the options, and imports
the rest of the plugin when `ldslower_fixtures` asks for it. Up to then it must work with any pytest.
"""

from __future__ import annotations

import re
from typing import Literal

import pytest

_IS_SUPPORTED = not re.match(r"[0-7]\.", pytest.__version__)
_PATHS: Literal["paths", "args"] = "paths" if _IS_SUPPORTED else "args"


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addini("ldslower_fixtures", "Folders in which each .ll file is a test.", type=_PATHS)
    parser.addini("ldslower_options", "ldslower's options for the fixtures without RUN lines.", type="args")
    parser.addini("ldslower_lint", "Which findings fail those fixtures: none, errors or all.", default="none")
    parser.addini("ldslower_prelude", "Bash files that define commands for RUN lines.", type=_PATHS)
    parser.addini("ldslower_features", "Names that hold in REQUIRES, UNSUPPORTED and XFAIL lines.", type="args")
    parser.getgroup("ldslower").addoption(
        "--ldslower-update", action="store_true", help="Write the baseline of each selected fixture without RUN lines."
    )


def pytest_configure(config: pytest.Config) -> None:
    if config.getini("ldslower_fixtures"):
        if not _IS_SUPPORTED:
            raise pytest.UsageError(f"ldslower_fixtures needs pytest 8 or later, and this is {pytest.__version__}.")
        from ldslower.testing.collection import Fixtures

        config.pluginmanager.register(Fixtures(config), "ldslower-fixtures")
    elif config.getoption("ldslower_update"):
        raise pytest.UsageError("--ldslower-update needs the ini option ldslower_fixtures, which names the folders.")
