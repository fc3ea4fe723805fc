"""Says which direct-to-LDS loads an access waits for.

Such a load only starts a copy. In lowered code the harness follows llc's `SIInsertWaitcnts`: an access without alias
metadata waits for every copy, and one with any waits only for the copies that have an `!alias.scope` which it may
alias. A copy also lands at a fence, a barrier, a wait, a cross-lane operation, a call and a return.
"""

import re

from .claims import scopes_of

COPY = re.compile(r"@llvm\.amdgcn\.(?:global\.load\.lds|load\.to\.lds|raw\.ptr\.buffer\.load\.lds)[\w.]*\(")
ALIAS_METADATA = re.compile(r", !(?:tbaa|tbaa\.struct|alias\.scope|noalias) !")
EVERY_COPY = -1
# A function's copies are numbered in the order of the text, and a set of them is a mask of this many bits.
MASK_BITS = 63


class Copies:
    """The direct-to-LDS loads of one function. Without `follow_llc`, every access waits for all of them."""

    def __init__(self, function, metadata, follow_llc):
        self.metadata, self.follow_llc = metadata, follow_llc
        lines = dict.fromkeys(line for line in function.body if COPY.search(line))
        self.bits = {line: 1 << number % MASK_BITS for number, line in enumerate(lines)}
        self.scopes = {line: scopes_of(line, metadata) for line in lines}

    def awaited_by(self, line):
        if not (self.follow_llc and ALIAS_METADATA.search(line)):
            return EVERY_COPY
        access = scopes_of(line, self.metadata)
        return sum({self.bits[copy] for copy, found in self.scopes.items() if found.own and found.may_alias(access)})
