"""Alias metadata that is true of the program.

An access names its `target`: the object that it lies in, `SEVERAL` if that varies, or `SILENT` to claim nothing.
"""

import zlib

SEVERAL, SILENT = "several", "silent"
COLOURS = 3


def type_tag(builder, element, target):
    """Each object has a type of its own, below that of its elements."""
    if target == SILENT or builder.chance(50):
        return ""
    node = f'!<<!"{element.kind.strip("<>")}", !<<!"types">>, i64 0>>'
    if target != SEVERAL and builder.features.alias_claims:
        node = f'!<<!"{target.strip("@")}", {node}, i64 0>>'
    return f", !tbaa !<<{node}, {node}, i64 0>>"


def scopes(builder, target, percent):
    """Each object has one colour, and a scope stands for all the objects of that colour."""
    if target in (SEVERAL, SILENT) or not (builder.features.alias_claims and builder.chance(percent)):
        return ""
    nodes = [f'!<<!"colour {colour}", !<<!"colours">>>>' for colour in range(COLOURS)]
    own = nodes.pop(zlib.crc32(target.encode()) % COLOURS)
    return f", !alias.scope !<<{own}>>, !noalias !<<{', '.join(nodes)}>>"
