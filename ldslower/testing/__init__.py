"""The pytest plugin; docs/pytest.md is its manual.

pytest loads this module in every project that has ldslower installed. So it only declares the options, and imports
the rest of the plugin when `ldslower_fixtures` or `ldslower_triton` asks for it. This file must work with any pytest.

In this package a "fixture" is a module of IR that is a test, as in LLVM, and not one of pytest's fixtures.
"""

from __future__ import annotations

import re
from typing import Literal

import pytest

_IS_SUPPORTED = not re.match(r"[0-7]\.", pytest.__version__)
_PATHS: Literal["paths", "args"] = "paths" if _IS_SUPPORTED else "args"


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addini("ldslower_fixtures", "Folders in which each .ll or .llir file is a test.", type=_PATHS)
    parser.addini("ldslower_options", "ldslower's options for the fixtures without RUN lines.", type="args")
    parser.addini("ldslower_lint", "Which findings fail those fixtures: none, errors or all.", default="none")
    parser.addini(
        "ldslower_triton", "Fail a test in which Triton compiles a faulty kernel.", type="bool", default=False
    )
    parser.addini("ldslower_prelude", "Bash files that define commands for RUN lines.", type=_PATHS)
    parser.addini("ldslower_features", "Names that hold in REQUIRES, UNSUPPORTED and XFAIL lines.", type="args")
    parser.getgroup("ldslower").addoption(
        "--ldslower-update", action="store_true", help="Write the baseline of each selected fixture without RUN lines."
    )


def pytest_configure(config: pytest.Config) -> None:
    has_fixtures = config.getini("ldslower_fixtures")
    try:
        has_triton = config.getini("ldslower_triton")
    except (ValueError, TypeError, pytest.UsageError) as error:
        raise pytest.UsageError(f"ldslower_triton is true or false: {error}.") from None
    if config.getoption("ldslower_update") and not has_fixtures:
        raise pytest.UsageError("--ldslower-update needs the ini option ldslower_fixtures, which names the folders.")
    if not has_fixtures and not has_triton:
        return
    if not _IS_SUPPORTED:
        option = "ldslower_fixtures" if has_fixtures else "ldslower_triton"
        raise pytest.UsageError(f"{option} needs pytest 8 or later, and this is {pytest.__version__}.")
    from ldslower.testing.summary import Summary

    config.pluginmanager.register(Summary(), "ldslower-summary")
    if has_fixtures:
        from ldslower.testing.collection import Fixtures

        config.pluginmanager.register(Fixtures(config), "ldslower-fixtures")
    if has_triton:
        from ldslower.testing.triton import CompiledKernels

        config.pluginmanager.register(CompiledKernels(config), "ldslower-triton")
