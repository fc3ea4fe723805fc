"""Top-level symbols, and how they are written out as one module or several.

In their text `#<<...>>` stands for an attribute group and `!<<...>>` for a metadata node; each module numbers its own.
"""

import re
from dataclasses import dataclass

from tests.harness.reader import DATA_LAYOUT

NAME = re.compile(r"@[\w.]+")
HEADER = f'target datalayout = "{DATA_LAYOUT}"\ntarget triple = "amdgcn-amd-amdhsa"\n'


@dataclass(frozen=True)
class Symbol:
    name: str
    declaration: str
    definition: str = ""  # with LINKAGE and COMDAT to fill in; empty for what no module defines
    is_kernel: bool = False
    aliasee: str = ""
    may_be_copied: bool = True
    linkage: str = ""  # what it must have, however the program is split

    def defined(self, linkage):
        comdat = "" if "linkonce" not in linkage else " comdat" if self.definition.startswith("define") else ", comdat"
        text = self.definition.replace("LINKAGE ", linkage + " " if linkage else "").replace(" COMDAT", comdat)
        return f"${self.name[1:]} = comdat any\n{text}" if comdat else text

    def references(self):
        return [name for name in NAME.findall(self.definition) if name != self.name]


def render(parts):
    groups, nodes = {}, {}
    text = "\n".join(parts).replace(" #<<>>", "")
    text = re.sub(r"#<<(.*?)>>", lambda match: f"#{groups.setdefault(match[1], len(groups))}", text)
    while "!<<" in text:
        text = re.sub(r"!<<([^<>]*)>>", lambda match: f"!{nodes.setdefault(match[1], len(nodes))}", text)
    lines = [f"attributes #{number} = {{ {body} }}" for body, number in groups.items()]
    lines += [f"!{number} = !{{{body}}}" for body, number in nodes.items()]
    return "\n".join([HEADER, text, *lines, ""])


def one_module(symbols):
    return render(
        symbol.defined("" if symbol.is_kernel else symbol.linkage or "internal")
        if symbol.definition
        else symbol.declaration
        for symbol in symbols
    )


def several_modules(symbols, random, count):
    by_name = {symbol.name: symbol for symbol in symbols}
    aliased = {symbol.aliasee for symbol in symbols}
    homes, copied = {}, set()
    for symbol in symbols:
        if symbol.aliasee:
            homes[symbol.name] = homes[symbol.aliasee]
        elif symbol.definition:
            homes[symbol.name] = random.randrange(count)
            is_free = symbol.may_be_copied and not symbol.linkage and symbol.name not in aliased
            if is_free and random.randrange(4) == 3:
                copied.add(symbol.name)
    needs = [needed(by_name, [name for name in homes if homes[name] == index], copied) for index in range(count)]
    texts = []
    for index, names in enumerate(needs):
        parts, internal = [], {}
        for symbol in (symbol for symbol in symbols if symbol.name in names):
            if symbol.name in copied:
                parts.append(symbol.defined("linkonce_odr hidden"))
            elif homes.get(symbol.name) != index:
                parts.append(symbol.declaration)
            elif symbol.is_kernel or symbol.linkage:
                parts.append(symbol.defined(symbol.linkage))
            elif sum(symbol.name in others for others in needs) > 1:
                parts.append(symbol.defined(random.choice(["hidden", "hidden", ""])))
            else:
                parts.append(symbol.defined("internal"))
                internal[symbol.name] = f"@local{len(internal)}"  # every module uses the same names
        texts.append(NAME.sub(lambda match, internal=internal: internal.get(match[0], match[0]), render(parts)))
    return texts


def needed(by_name, defined, copied):
    """The names that a module mentions, given that it holds a copy of each linkonce symbol that it uses."""
    names, pending = set(defined), list(defined)
    while pending:
        for name in by_name[pending.pop()].references():
            if name in copied and name not in names:
                pending.append(name)
            names.add(name)
    return names
