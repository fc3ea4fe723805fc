"""Reads the backend's figures out of its remarks, which it can print while it writes an object file."""

import re

from ldslower.ir.lexer import name_for
from ldslower.toolchain.assembly import Compiled, Figures, read_assembly

_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_REMARK = re.compile(
    r":\d+:\d+: +(?P<key>Function Name|(?:Total)?SGPRs|[VA]GPRs|ScratchSize|Dynamic Stack|Occupancy|[SV]GPRs Spill"
    r"|LDS Size)(?: \[\S+\])?: (?P<value>.*?)(?: \[-Rpass-analysis[=\w-]*\])?$"
)


def read_remarks(messages: str, processor: str) -> tuple[Compiled, str]:
    """Returns the figures, and the messages that are about something else."""
    functions: dict[str, dict[str, int]] = {}
    figures: dict[str, int] = {}
    others, follows_remark = [], False
    for line in messages.splitlines(keepends=True):
        found = _REMARK.search(bare := _COLOUR.sub("", line).rstrip("\r\n"))
        if found is None:
            # lld puts an empty line after a remark, and clang resets the colour.
            if bare or not follows_remark:
                others.append(line)
                follows_remark = False
            continue
        follows_remark = True
        if found["key"] == "Function Name":
            figures = functions[name_for(found["value"])] = {}
        elif found["value"].isdigit():
            figures[found["key"]] = int(found["value"])
    kernels = {name: _figures(found, processor) for name, found in functions.items() if "LDS Size" in found}
    return Compiled("", kernels, read_assembly("", messages).traps), "".join(others)


def _figures(found: dict[str, int], processor: str) -> Figures:
    vgprs, accumulators = found.get("VGPRs"), found.get("AGPRs", 0)
    if vgprs is not None and accumulators:
        # gfx908 has two register files. Later processors have one, where the accumulators start at a multiple of 4.
        vgprs = max(vgprs, accumulators) if processor == "gfx908" else vgprs + -vgprs % 4 + accumulators
    return Figures(
        lds=found["LDS Size"],
        scratch=found.get("ScratchSize"),
        occupancy=found.get("Occupancy"),
        vgprs=vgprs,
        sgprs=found.get("TotalSGPRs", found.get("SGPRs")),
    )
