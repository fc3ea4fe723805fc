"""The tests mirror the package, and share code only through modules that are not tests."""

import ast

from tests.tools import ROOT

TESTS = ROOT / "tests"


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            yield from (f"{getattr(node, 'module', None) or ''}.{alias.name}".lstrip(".") for alias in node.names)


def test_no_test_file_is_imported():
    imports = {
        (path, name) for path in [*TESTS.rglob("*.py"), *ROOT.glob("benchmarks/**/*.py")] for name in imported_by(path)
    }
    assert (TESTS / "test_tree.py", "tests.tools.ROOT") in imports
    assert [(path, name) for path, name in imports if ".test_" in f".{name}"] == []


def test_each_folder_of_tests_is_named_after_its_subject():
    packages = {path.parent.name for path in ROOT.glob("ldslower/*/__init__.py")}
    # tests/ir holds the fixtures, so the tests of ldslower/ir are in ir_reader. The other three test our judges.
    others = {"ir_reader", "emulator", "generator", "harness"}
    assert {path.parent.name for path in TESTS.glob("*/test_*.py")} - packages == others
