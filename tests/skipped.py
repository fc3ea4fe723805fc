"""A pytest plugin that lists the skipped tests in a file. CI runs those again, as `pytest @FILE`, once it has LLVM."""

from pathlib import Path


def pytest_addoption(parser):
    parser.addoption("--list-skipped", type=Path, required=True, metavar="FILE")


def pytest_terminal_summary(terminalreporter, config):
    names = sorted({report.nodeid for report in terminalreporter.stats.get("skipped", ())})
    config.getoption("list_skipped").write_text("".join(f"{name}\n" for name in names))
