"""Says which accesses claim to touch different bytes, so that a run can notice when they touch the same ones.

A false claim seldom changes a result on the host, but it lets llc's scheduler swap the two accesses.
"""

import re
from typing import NamedTuple


class Scopes(NamedTuple):
    """The `!alias.scope` and the `!noalias` of an instruction, as sets of (domain, scope)."""

    own: frozenset
    excluded: frozenset

    def excludes(self, other):
        domains = {domain for domain, _ in other.own}
        return any(all(pair in self.excluded for pair in other.own if pair[0] == domain) for domain in domains)

    def may_alias(self, other):
        return not (self.excludes(other) or other.excludes(self))


def scopes_of(line, metadata):
    def listed(kind):
        match = re.search(rf", !{kind} (!\d+)", line)
        return frozenset((metadata[scope][1], scope) for scope in (metadata[match[1]] if match else ()))

    return Scopes(listed(r"alias\.scope"), listed("noalias"))


def types_of(line, metadata):
    """The type that `!tbaa` says is accessed, then its ancestors up to the root."""
    match = re.search(r", !tbaa (!\d+)", line)
    types = [metadata[match[1]][1]] if match else []
    while types and len(metadata[types[-1]]) > 1:
        types.append(metadata[types[-1]][1])
    return tuple(types)


class Claim(NamedTuple):
    function: str
    types: tuple
    scopes: Scopes

    def contradicts(self, other):
        """Types hold across functions, and scopes only within one."""
        if self.types and self.types[-1:] == other.types[-1:]:
            related = self.types[0] in other.types or other.types[0] in self.types
            if not related:
                return True
        return self.function == other.function and not self.scopes.may_alias(other.scopes)


class Claims:
    """Numbers a module's distinct claims from 1."""

    def __init__(self, module):
        self.metadata = module.metadata
        self.numbers = {}
        code = "\n".join(line for function in module.functions.values() for line in function.body or ())
        # A declared scope is a new one each time that its declaration runs, which is not followed here.
        lists = re.findall(r"noalias\.scope\.decl\(metadata (!\d+)", code)
        self.declared = {(self.metadata[scope][1], scope) for name in lists for scope in self.metadata[name]}

    def number(self, function, line):
        """0 for an instruction that claims nothing."""
        types, scopes = types_of(line, self.metadata), scopes_of(line, self.metadata)
        scopes = scopes._replace(excluded=scopes.excluded - self.declared)
        if not (types or scopes.own or scopes.excluded):
            return 0
        return self.numbers.setdefault(Claim(function.name, types, scopes), len(self.numbers) + 1)

    def rows(self):
        """For each claim a host global, whose byte n says whether it contradicts claim n."""
        for claim, number in self.numbers.items():
            cells = "".join(f"\\0{int(claim.contradicts(other))}" for other in self.numbers)
            yield f'@harness.claim.{number} = internal constant [{len(self.numbers) + 1} x i8] c"\\00{cells}"'
