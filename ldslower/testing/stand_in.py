"""Stands in for LLVM's FileCheck where that is not installed: `stand_in.py MISSING_FILE ARGUMENT...`.

The Python port gives other verdicts than LLVM's, in both directions: its `CHECK-NOT` reaches into the next match, its
`CHECK-NEXT` takes the last match in a line, and its patterns are Python's. So the port is run only on checks that
mean the same to both. For any other, this writes to MISSING_FILE that FileCheck is missing, which skips the test.
"""

import argparse
import re
import sys
from pathlib import Path

from filecheck.main import main

_AFTER_PREFIX = re.compile(r"(-LABEL|-COUNT-[1-9][0-9]*)?:(?!.*(\{\{|\[\[))[ -~]*[!-~] *")
"""Plain text, which is looked for anywhere after the match before."""
_NOT_INSTALLED = 127


def is_read_alike(arguments: list[str]) -> bool:
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
    parser.add_argument("-check-prefix", "--check-prefix", action="append", default=[])
    parser.add_argument("-check-prefixes", "--check-prefixes", action="append", default=[])
    try:
        given, others = parser.parse_known_args(arguments)
        (path,) = others
        text = Path(path).read_text(encoding="utf-8")
    except (argparse.ArgumentError, OSError, ValueError):
        return False
    prefixes = ",".join(given.check_prefix + given.check_prefixes or ["CHECK"]).split(",")
    any_prefix, used = "|".join(map(re.escape, prefixes)), set()
    for line in text.split("\n"):
        if not re.search(rf"(?:{any_prefix})[-:{{]", line) or re.match(r"\W*(RUN|COM):", line):
            continue
        found = re.match(rf"[\s;]*({any_prefix})(?=[-:])", line)
        if not found or not _AFTER_PREFIX.fullmatch(line, found.end()) or re.search(f"(COM|RUN).*({any_prefix})", line):
            return False
        used.add(found[1])
    # LLVM's refuses a prefix that is given twice or never used.
    return sorted(used) == sorted(prefixes) and len(given.check_prefixes) < 2


if __name__ == "__main__":
    if is_read_alike(sys.argv[2:]):
        main(["filecheck", *sys.argv[2:]])
    with Path(sys.argv[1]).open("a") as missing:
        missing.write("LLVM's FileCheck, which these checks need,\n")
    sys.exit(_NOT_INSTALLED)
