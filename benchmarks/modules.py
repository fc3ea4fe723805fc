"""What the benchmarks of real modules have in common: choosing modules, counting kernels, and printing figures."""

import argparse
from fnmatch import fnmatchcase
from pathlib import Path


def parser_of_folders(description, **leading):
    """`leading` has the choices of each argument that comes before the folders."""
    parser = argparse.ArgumentParser(usage=argparse.SUPPRESS, description=description)
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    for name, choices in leading.items():
        parser.add_argument(name, choices=choices)
    parser.add_argument("folders", nargs="+", type=Path, metavar="DIR")
    parser.add_argument("--only", default="*", metavar="GLOB", help="selects modules by name")
    return parser


def chosen_modules(given):
    paths = sorted(path for folder in given.folders for path in folder.glob("*.ll"))
    return [path for path in paths if fnmatchcase(path.stem, given.only)]


def identity_of(module, kernel):
    """A module's name starts with its project. A kernel that a project's modules have in common counts once."""
    return module.partition("-")[0], kernel


def change(before, after):
    """A figure that llc leaves to the linker is shown as a question mark."""
    first, second = ("?" if figure is None else f"{figure:,}" for figure in (before, after))
    return first if first == second else f"{first} → {second}"
