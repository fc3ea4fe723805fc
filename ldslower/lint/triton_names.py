"""Words the findings in a Triton kernel with the names of its source."""

import re
from dataclasses import replace

from ldslower.formats.ttgir import ALL_BUFFERS, Names
from ldslower.lint.findings import Diagnosis, Finding

_OTHER_ACCESSES = re.compile(r"\b(more access(?:es)?) to it\b")
_ARGUMENT = re.compile(r"\bargument (\d+)(?= =)")


def with_names(diagnosis: Diagnosis, names: Names) -> Diagnosis:
    findings, waived = (tuple(_named(one, names) for one in some) for some in (diagnosis.findings, diagnosis.waived))
    return replace(diagnosis, findings=findings, waived=waived)


def _named(finding: Finding, names: Names) -> Finding:
    def parameter(found: re.Match[str]) -> str:
        return "".join(names.parameters[int(found[1]) - 1 : int(found[1])]) or found[0]

    buffers = (names.buffer_at(party.file, party.line, party.column) for party in finding.parties)
    # The bounds that lint knows are those of all buffers together.
    is_of_one = finding.variable == ALL_BUFFERS and finding.rule != "out-of-bounds"
    buffer = next(filter(None, buffers), None) if is_of_one else None
    message = _ARGUMENT.sub(parameter, finding.message).replace(f"'{ALL_BUFFERS}'", str(buffer or "shared memory"))
    if buffer:
        # A rule counts the accesses to all buffers together.
        message = _OTHER_ACCESSES.sub(r"\1 to shared memory", message)
    return replace(finding, variable=(buffer and buffer.name) or finding.variable, message=message)
