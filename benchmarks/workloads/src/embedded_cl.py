"""Print an OpenCL program that a shared library carries as a C string.

usage: embedded_cl.py LIBRARY TEXT...   (for each TEXT, the shortest program containing it)
"""

import sys
from pathlib import Path

programs = [string for string in Path(sys.argv[1]).read_bytes().split(b"\0") if string.count(b"\n") > 10]
for text in sys.argv[2:]:
    sys.stdout.buffer.write(min((program for program in programs if text.encode() in program), key=len))
