"""Collects changes to a module and splices them into its text. It writes only syntax that LLVM 17 and later read."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from operator import attrgetter

from ldslower.ir import types
from ldslower.ir.attributes import AttributeList
from ldslower.ir.entities import LINKAGE_WORDS, Function, Reference, Variable
from ldslower.ir.instructions import Instruction
from ldslower.ir.lexer import name_for, pattern, quote
from ldslower.ir.metadata import Field, Node
from ldslower.ir.module import Module
from ldslower.ir.splice import Edit, Rank, splice, whole_lines
from ldslower.ir.types import Type
from ldslower.ir.values import Value, symbol

_INDENTED = pattern(r"\s*\n[ \t]+")


@dataclass
class _AttributeChange:
    """All changes to one list of attributes, which are written together."""

    listed: AttributeList
    dropped: set[str] = field(default_factory=set)
    added: dict[str, str] = field(default_factory=dict)


class Editor:
    """The module itself never changes: each method notes an edit, and `text` makes them all."""

    def __init__(self, module: Module) -> None:
        self.module = module
        line_end = module.text.find("\n")
        self.newline = "\r\n" if line_end > 0 and module.text[line_end - 1] == "\r" else "\n"
        self._shared: list[Edit] = []
        self._originals: list[Edit] = []
        self._edits = self._shared
        self._copies: list[tuple[Function, list[Edit]]] = []
        """Each new copy of a function, with the edits that only the copy gets."""
        self._deferred: list[Callable[[], None]] = []
        self._names: set[str] = set()
        self._variables: list[str] = []
        self._declarations: dict[str, str] = {}
        self._attribute_changes: dict[int, _AttributeChange] = {}
        self._groups: dict[str, str] = {}
        self._next_group = 1 + max((int(group[1:]) for group in module.groups.spans), default=-1)
        self._nodes: dict[str, Node] = {}
        self._fields: dict[Node, tuple[Field, ...]] = {}
        self._joined: dict[tuple[Node, Node], Node] = {}
        self._named_nodes: list[str] = []

    @property
    def has_changes(self) -> bool:
        added = self._variables or self._named_nodes
        return bool(self._shared or self._originals or self._deferred or added or self._attribute_changes)

    def splice(self, span: tuple[int, int], text: str) -> None:
        self._edits.append(Edit(*span, text))

    def discard(self, span: tuple[int, int], text: str) -> None:
        """Replaces a whole instruction, body or global by something new. Edits to parts of the old one are dropped."""
        self._edits.append(Edit(*span, text, discards=True))

    def insert(self, offset: int, text: str, rank: Rank = Rank.STATEMENT) -> None:
        self._edits.append(Edit(offset, offset, text, rank))

    def defer(self, action: Callable[[], None]) -> None:
        """Runs `action` when the text is asked for."""
        self._deferred.append(action)

    # Operands and instructions

    def replace(self, old: Value | Reference, new: Value) -> None:
        self.splice(old.span if isinstance(old, Value) else (old.start, old.end), new.spelling)

    def retype(self, item: Value | Instruction, type: Type) -> None:
        """Changes the type written before an operand or a parameter, or that of a phi or a call."""
        holder = item if isinstance(item, Value) else item.parts
        if holder.tokens is not None and holder.type_tokens is not None:
            self.splice(holder.tokens.span(*holder.type_tokens), type.spelling)

    def remove(self, item: Instruction | Variable | Function) -> None:
        text = self.module.text
        if isinstance(item, Instruction):
            # What follows takes its place on the line, unless that is a label or the closing brace.
            following = _INDENTED.match(text, item.end)
            self.splice((item.start, following.end() if following else item.end), "")
        else:
            self.splice(whole_lines(text, item.start, item.end), "")

    def redefine(self, instruction: Instruction, base: Value, offset: int = 0) -> None:
        """Replaces an instruction by one with the same name, whose result is the address `offset` bytes past `base`."""
        assert instruction.name is not None
        text = f"%{instruction.name} = getelementptr i8, {base}, i32 {offset}"
        self.discard((instruction.start, instruction.end), text)

    def redefine_as_copy(self, instruction: Instruction, value: Value) -> None:
        text = f"%{instruction.name} = bitcast {value} to {value.type}"
        self.discard((instruction.start, instruction.end), text)

    def lower_align(self, instruction: Instruction, pointer: Value, align: int) -> None:
        """Makes an access, or an argument's `align`, claim at most `align` of a pointer."""
        if pointer is instruction.pointer:
            if instruction.access_align > align:
                self.set_align(instruction, align)
        elif (attribute := pointer.align_attribute) and attribute[0] > align:
            self.splice(attribute[1], str(align))

    def drop_initializer(self, variable: Variable) -> None:
        assert variable.tail.initializer is not None
        self.splice(variable.tail.initializer.span, "poison")
        if variable.linkage == "common":
            # A common variable must be initialised with zeros. The linker merges weak definitions in the same way.
            start = self.module.text.index("common", variable.after_equals)
            self.splice((start, start + len("common")), "weak")

    def set_section(self, variable: Variable, section: str) -> None:
        assert variable.tail.initializer is not None
        self.insert(variable.tail.initializer.span[1], f", section {quote(section)}", Rank.PROPERTY)

    def set_align(self, item: Instruction | Variable, align: int) -> None:
        if isinstance(item, Variable):
            if item.tail.align_span:
                self.splice(item.tail.align_span, str(align))
            else:
                self.insert(item.tail.properties_end, f", align {align}", Rank.PROPERTY)
        elif item.parts.align is not None:
            self.splice(item.parts.tokens.spans[item.parts.align_token], str(align))
        else:
            end = item.parts.attachments[0].span[0] if item.parts.attachments else item.end
            self.insert(end, f", align {align}", Rank.PROPERTY)

    def replace_body_with_trap(self, function: Function) -> None:
        assert function.body_start is not None
        self.declare("llvm.trap", types.VOID, [])
        indented = "".join(f"{self.newline}  {line}" for line in ("call void @llvm.trap()", "unreachable"))
        self.discard((function.body_start, function.end), f"{{{indented}{self.newline}}}")

    # Globals

    def fresh_name(self, wanted: str) -> str:
        """Reserves a global name that collides with nothing."""
        name, count, module = name_for(wanted), 0, self.module
        while name in self._names or name in module.variables or name in module.functions or name in module.comdats:
            count += 1
            name = name_for(f"{wanted}.{count}")
        self._names.add(name)
        return name

    def add_variable(
        self,
        name: str,
        type: Type,
        space: int,
        initializer: Value | None,
        *,
        linkage: str = "internal",
        kind: str = "global",
        align: int | None = None,
        section: str = "",
        comdat: str = "",
        attachments: list[tuple[str, Node]] | None = None,
        replacing: Variable | None = None,
    ) -> Value:
        """Adds a global. With `replacing` it takes that one's place in the text, which keeps numbered ones in order."""
        place = f"addrspace({space}) " if space else ""
        line = f"@{name} = {linkage} {place}{kind} {type}" + (f" {initializer.spelling}" if initializer else "")
        line += (f", section {quote(section)}" if section else "") + (f", comdat(${comdat})" if comdat else "")
        line += f", align {align}" if align else ""
        if comdat and comdat not in self.module.comdats:
            self._variables.append(f"${comdat} = comdat any")
        line += "".join(f", !{key} {node.spelling}" for key, node in attachments or [])
        if replacing is None:
            self._variables.append(line)
        else:
            self.discard((replacing.start, replacing.end), line)
        return symbol(name, space)

    def add_type(self, wanted: str, struct: Type) -> Type:
        """Gives a struct type a name, so that it is not spelled out at each use."""
        name, count = name_for(wanted), 0
        while name in self.module.type_spans:
            count += 1
            name = name_for(f"{wanted}.{count}")
        self._variables.append(f"%{name} = type {struct}")
        return replace(struct, spelling=f"%{name}")

    def declare(self, name: str, result: Type, parameters: list[Type]) -> None:
        if name not in self.module.functions:
            self._declarations[name] = f"declare {result} @{name}({', '.join(map(str, parameters))})"

    def define(self, name: str, text: str) -> None:
        """Adds a whole function."""
        self._declarations[name] = text.replace("\n", self.newline)

    def set_triple(self, triple: str) -> None:
        """Writes the triple and the data layout, where the module has none that is for amdgcn."""
        for setting, value in (("datalayout", types.DATA_LAYOUT), ("triple", triple)):
            span = self.module.settings.get(setting)
            if span is None:
                self.insert(self.module.first_entity, f"target {setting} = {quote(value)}{self.newline}")
            elif span[1] - span[0] == 2 or (
                setting == "datalayout" and not types.has_lds_pointers(self.module.text[slice(*span)])
            ):
                self.splice(span, quote(value))

    @contextmanager
    def only_in(self, function: Function, copy_name: str | None) -> Iterator[None]:
        """Restricts the edits made inside the `with` block to one version of the function.

        That is a new internal copy if `copy_name` is given, and otherwise the original. Edits that are made outside
        such a block apply to the original and to all its copies.
        """
        self._edits = self._originals
        if copy_name is not None:
            self._edits = []
            self._copies.append((function, self._edits))
            self.make_internal(function, copy_name)
        try:
            yield
        finally:
            self._edits = self._shared

    def make_internal(self, function: Function, name: str) -> None:
        tokens, name_token = function.header.tokens, function.header.name_token
        self.splice(tokens.spans[0], "define internal")
        self.splice(tokens.spans[name_token], f"@{name}")
        for index, token in enumerate(tokens.items):
            if token in LINKAGE_WORDS or token == "comdat":
                stop = index + (4 if token == "comdat" and tokens.items[index + 1] == "(" else 1)
                self.splice((tokens.spans[index - 1][1], tokens.spans[stop - 1][1]), "")

    # Attributes

    def change_attributes(
        self, listed: AttributeList, drop: frozenset[str] = frozenset(), add: Mapping[str, str] | None = None
    ) -> None:
        """Drops attributes by key, and sets string attributes. Groups are shared, so a change makes a new one."""
        present = self.module.groups.resolve(listed)
        added = {key: value for key, value in (add or {}).items() if present.get(key) != value}
        dropped = {key for key in (*drop, *added) if key in present}
        if added or dropped:
            change = self._attribute_changes.setdefault(listed.end, _AttributeChange(listed))
            change.dropped |= dropped
            change.added.update(added)

    def append_attribute(self, listed: AttributeList, key: str) -> None:
        """Writes a string attribute outside any group, so that `only_in` applies to it."""
        self.insert(listed.end, f" {quote(key)}", Rank.PROPERTY)

    def _group(self, members: list[str]) -> str:
        text = " ".join(members)
        return self._groups.setdefault(text, f"#{self._next_group + len(self._groups)}") if members else ""

    def _write_attributes(self, change: _AttributeChange) -> None:
        added = [f"{quote(key)}={quote(value)}" for key, value in sorted(change.added.items())]
        for item in change.listed.items:
            if item.key in change.dropped:
                self.splice(item.span, "")
            elif item.key.startswith("#"):
                members = self.module.groups.members(item.key)
                kept = [member.spelling for member in members if member.key not in change.dropped]
                if added or len(kept) < len(members):
                    self.splice(item.span, self._group(kept + added))
                    added = []
        if added:
            self.insert(change.listed.end, " " + self._group(added), Rank.ATTRIBUTE_GROUP)

    # Metadata

    def _next_node(self) -> Node:
        return Node(f"!{self.module.metadata.first_free_number + len(self._nodes)}")

    def spelled_node(self, text: str) -> Node:
        return self._nodes.get(text) or self._nodes.setdefault(text, self._next_node())

    def node(self, *fields: Field) -> Node:
        node = self.spelled_node(f"!{{{', '.join(map(_field, fields))}}}")
        self._fields[node] = fields
        return node

    def distinct_node(self, *fields: Field) -> Node:
        """A node that names itself first, as alias scopes and their domains do."""
        return self.spelled_node(f"distinct !{{{', '.join(map(_field, (self._next_node(), *fields)))}}}")

    def joined(self, present: Node, added: Node) -> Node:
        """One list with the fields of a list in the module, and those of a list made here."""
        if (present, added) not in self._joined:
            self._joined[present, added] = self.node(*self.module.metadata.fields(present), *self._fields[added])
        return self._joined[present, added]

    def add_named_node(self, name: str, node: Node) -> None:
        self._named_nodes.append(f"!{name} = !{{{node.spelling}}}")

    def attach(self, item: Instruction | Variable | Function, kind: str, node: Node) -> None:
        if isinstance(item, Instruction):
            existing, offset, text = item.parts.attachments, item.end, f", !{kind} {node.spelling}"
        elif isinstance(item, Variable):
            existing, offset, text = item.tail.attachments, item.tail.properties_end, f", !{kind} {node.spelling}"
        else:
            assert item.body_start is not None
            existing, offset, text = item.header.attachments, item.body_start, f"!{kind} {node.spelling} "
            text = text if self.module.text[offset - 1].isspace() else f" {text}"
        found = next((attachment for attachment in existing if attachment.kind == kind), None)
        if found is None:
            self.insert(offset, text, Rank.ATTACHMENT)
        else:
            self.splice(found.node_span, node.spelling)

    def append_attachment(self, variable: Variable, kind: str, node: Node) -> None:
        """Unlike `attach`, it keeps those of the same kind that are there, as a global may have several."""
        self.insert(variable.tail.properties_end, f", !{kind} {node.spelling}", Rank.ATTACHMENT)

    def detach(self, item: Instruction | Variable, kinds: frozenset[str]) -> None:
        for attachment in item.parts.attachments if isinstance(item, Instruction) else item.tail.attachments:
            if attachment.kind in kinds:
                self.splice(attachment.span, "")

    # The result

    def text(self) -> str:
        """The edited module. The editor must not be used afterwards."""
        source = self.module.text
        if not self.has_changes:
            return source
        for action in self._deferred:
            action()
        for change in self._attribute_changes.values():
            self._write_attributes(change)
        for span in self.module.stale_spans:
            self.splice(whole_lines(source, *span), "")
        if self._variables:
            self.insert(self._place_for_variables(), self.newline.join([*self._variables, "", ""]))
        pieces = splice(source, 0, len(source), self._shared + self._originals)
        groups = [f"attributes {name} = {{ {members} }}" for members, name in self._groups.items()]
        nodes = self._named_nodes + [f"{node.spelling} = {text}" for text, node in self._nodes.items()]
        for section in (self._copied_functions(), list(self._declarations.values()), groups, nodes):
            if section:
                pieces.append(self.newline.join(["", *section, ""]))
        return "".join(pieces)

    def _place_for_variables(self) -> int:
        """Before the first function and the comment lines that lead up to it."""
        text = self.module.text
        place = next((function.start for function in self.module.functions.values()), len(text))
        floor = max((span[1] for span in self.module.settings.values()), default=self.module.first_entity)
        while text[place - 1 : place] == "\n":
            line = text.rfind("\n", 0, place - 1) + 1
            if line < floor or not text.startswith(";", line) or '"' in text[line:place]:
                break
            place = line
        return place

    def _copied_functions(self) -> list[str]:
        start, texts = attrgetter("start"), []
        shared = sorted(self._shared, key=start) if self._copies else []
        for function, own in self._copies:
            first, stop = bisect_right(shared, function.start, key=start), bisect_left(shared, function.end, key=start)
            texts.append("".join(splice(self.module.text, function.start, function.end, shared[first:stop] + own)))
        return texts


def _field(field: Field) -> str:
    if isinstance(field, Node):
        return field.spelling
    if isinstance(field, str):
        return "!" + quote(field)
    if isinstance(field, int):
        return f"i32 {field}"
    return "null" if field is None else str(field)
