"""Writes new instructions into a function. New values and blocks get names, so numbered ones keep theirs."""

from collections.abc import Mapping

from ldslower.ir import types
from ldslower.ir.body import Body
from ldslower.ir.editor import Editor
from ldslower.ir.instructions import Instruction
from ldslower.ir.lexer import quote, words
from ldslower.ir.parser import CASTS, LISTS
from ldslower.ir.types import Type
from ldslower.ir.values import Value, constant, local, poison

_EXPRESSION_FLAGS = words("inbounds nuw nusw nsw exact eq ne ugt uge ult ule sgt sge slt sle")
"""Those of a constant expression's `attributes` that are flags. The others belong to the call that it is passed to."""

BALLAST = ("llvm.amdgcn.wave.barrier",) * 4
"""The calls that `Builder.ballast` emits."""


def explicit_use_of(editor: Editor, variable: Value, may_access: bool = False) -> str:
    """The instruction that `Builder.explicit_use` adds."""
    editor.declare("llvm.donothing", types.VOID, [])
    # A bundle alone makes the call clobber all memory, which turns the kernel's scalar loads into vector loads.
    effects = "" if may_access else " memory(inaccessiblemem: readwrite)"
    return f'call void @llvm.donothing(){effects} [ "ExplicitUse"({variable}) ]'


class FunctionEditor:
    """The insertions into one function. Make one for each function, so that its new names stay distinct."""

    def __init__(self, editor: Editor, body: Body) -> None:
        self.editor = editor
        self.body = body
        self._taken = {*body.definitions, *body.blocks, *(value.name for value in body.function.parameters)}
        self._count = 0
        self._builders: dict[Instruction, Builder] = {}
        editor.defer(self._write)

    def fresh_name(self, hint: str) -> str:
        while (name := f"lds.{hint}.{self._count}") in self._taken:
            self._count += 1
        self._count += 1
        return name

    def before(self, instruction: Instruction) -> "Builder":
        """A builder that appends to the code already put before `instruction`. The instruction may be removed later."""
        if instruction not in self._builders:
            self._builders[instruction] = Builder(self, self._block_at(instruction))
        return self._builders[instruction]

    def inserts_before(self, instruction: Instruction) -> bool:
        return instruction in self._builders and bool(self._builders[instruction].lines)

    def at_entry(self) -> "Builder":
        return self.before(self.body.instructions[0])

    def _block_at(self, instruction: Instruction) -> str:
        """The block that holds `instruction` after the splits so far. Splits must come in the order of the text."""
        earlier = [
            (other.index, builder.block)
            for other, builder in self._builders.items()
            if builder.has_split and other.block == instruction.block and other.index <= instruction.index
        ]
        return max(earlier)[1] if earlier else instruction.block

    def write_now(self) -> None:
        """Hands the insertions so far to the editor now, rather than at the end, so that `Editor.only_in` applies."""
        self._write()
        self._builders.clear()

    def _write(self) -> None:
        editor, tails = self.editor, {}
        for instruction, builder in sorted(self._builders.items(), key=lambda pair: pair[0].index):
            editor.insert(instruction.start, "".join(f"{line}{editor.newline}  " for line in builder.lines))
            if builder.has_split:
                tails[instruction.block] = builder.block
        for name, tail in tails.items():
            for successor in self.body.blocks[name].successors:
                for phi in self.body.blocks[successor].instructions:
                    for label in phi.parts.labels if phi.opcode == "phi" else ():
                        if label.name == name:
                            editor.replace(label, local(tail, types.UNKNOWN))
        for order in self.body.use_list_orders:
            editor.remove(order)


class Builder:
    """Emits instructions at one place."""

    def __init__(self, owner: FunctionEditor, block: str) -> None:
        self.owner = owner
        self.block = block
        """The block that the next instruction goes into."""
        self.has_split = False
        self.lines: list[str] = []

    def emit(self, type: Type, text: str, hint: str = "value", name: str | None = None) -> Value:
        if type == types.VOID:
            self.lines.append(text)
            return poison(type)
        result = local(name or self.owner.fresh_name(hint), type)
        self.lines.append(f"{result.spelling} = {text}")
        return result

    def binary(self, opcode: str, left: Value, right: Value | int) -> Value:
        """`opcode` may carry flags, as in `add nuw`."""
        right = constant(right, left.type) if isinstance(right, int) else right
        return self.emit(left.type, f"{opcode} {left}, {right.spelling}", opcode.split()[0])

    def compare(self, predicate: str, left: Value, right: Value | int) -> Value:
        right = constant(right, left.type) if isinstance(right, int) else right
        return self.emit(types.I1, f"icmp {predicate} {left}, {right.spelling}", "is")

    def cast(self, opcode: str, value: Value, type: Type, name: str | None = None) -> Value:
        return self.emit(type, f"{opcode} {value} to {type}", opcode, name)

    def select(self, condition: Value, first: Value, second: Value, name: str | None = None) -> Value:
        return self.emit(first.type, f"select {condition}, {first}, {second}", "select", name)

    def index(self, element: Type, base: Value, *indices: Value | int, inbounds: bool = False) -> Value:
        listed = "".join(f", {constant(index) if isinstance(index, int) else index}" for index in indices)
        return self.emit(base.type, f"getelementptr {'inbounds ' * inbounds}{element}, {base}{listed}", "at")

    def load(
        self,
        type: Type,
        address: Value,
        align: int,
        invariant: bool = False,
        name: str | None = None,
        volatile: bool = False,
    ) -> Value:
        suffix = f", !invariant.load {self.owner.editor.node().spelling}" if invariant else ""
        return self.emit(type, f"load {'volatile ' * volatile}{type}, {address}, align {align}{suffix}", "load", name)

    def store(self, value: Value, address: Value, align: int, volatile: bool = False) -> None:
        self.lines.append(f"store {'volatile ' * volatile}{value}, {address}, align {align}")

    def call(self, name: str, result: Type, *arguments: Value) -> Value:
        """Calls a function, and declares it if the module has not."""
        self.owner.editor.declare(name, result, [argument.type for argument in arguments])
        return self.emit(result, f"call {result} @{name}({', '.join(map(str, arguments))})", "call")

    def explicit_use(self, variable: Value, may_access: bool = False) -> None:
        """Tells later passes that the function uses `variable`. With `may_access`, no access is moved across it."""
        self.lines.append(explicit_use_of(self.owner.editor, variable, may_access))

    def fence(self, ordering: str, scope: str = "workgroup") -> None:
        self.lines.append(f"fence syncscope({quote(scope)}) {ordering}")

    def barrier(self) -> None:
        """A work-group barrier that orders memory."""
        self.ballast()
        self.fence("release")
        self.call("llvm.amdgcn.s.barrier", types.VOID)
        self.fence("acquire")

    def ballast(self, token: Value | None = None) -> None:
        """Keeps LLVM from duplicating a barrier that follows in this block. It yields no machine code.

        Call-site splitting copies a call into both sides of the branch before it, together with the up to four
        instructions in front of the call, even if one is a barrier. A wave that takes both sides then waits twice.
        Four empty calls put the barrier out of that reach. `token` is its convergence control token, if it has one.
        """
        bundle = f' [ "convergencectrl"({token}) ]' if token else ""
        for name in BALLAST:
            self.owner.editor.declare(name, types.VOID, [])
            self.lines.append(f"call void @{name}(){bundle}")

    def branch(self, target: str, condition: Value | None = None, otherwise: str = "") -> None:
        if condition is None:
            self.lines.append(f"br label %{target}")
        else:
            self.lines.append(f"br {condition}, label %{target}, label %{otherwise}")

    def start_block(self, name: str) -> None:
        """Call it after emitting a branch. The rest of the original block ends up in the last block started."""
        self.lines.append(f"{name}:")
        self.block, self.has_split = name, True

    def phi(self, type: Type, incoming: list[tuple[Value, str]], name: str | None = None) -> Value:
        edges = ", ".join(f"[ {value.spelling}, %{block} ]" for value, block in incoming)
        return self.emit(type, f"phi {type} {edges}", "phi", name)

    def expand(self, value: Value, substitutes: Mapping[str, Value]) -> Value:
        """Turns a constant expression into instructions, replacing each global that is a key of `substitutes`."""
        if value.kind == "global" and value.name in substitutes:
            return substitutes[value.name]
        if not any(name in substitutes for name in value.globals()):
            return value
        parts = [self.expand(operand, substitutes) for operand in value.operands]
        if value.kind == "aggregate" or value.name == "splat":
            result = poison(value.type)
            for index, part in enumerate(parts * value.type.count if value.name == "splat" else parts):
                if value.type.kind == "vector":
                    result = self.emit(value.type, f"insertelement {result}, {part}, i32 {index}")
                else:
                    result = self.emit(value.type, f"insertvalue {result}, {part}, {index}")
            return result
        if value.name in CASTS:
            return self.cast(value.name, parts[0], value.type)
        opcode = " ".join([value.name, *(flag for flag in value.attributes if flag in _EXPRESSION_FLAGS)])
        if value.element is not None:
            return self.emit(value.type, f"{opcode} {value.element}, {', '.join(map(str, parts))}", "at")
        if value.name in LISTS:
            return self.emit(value.type, f"{opcode} {', '.join(map(str, parts))}")
        return self.emit(value.type, f"{opcode} {parts[0]}, {parts[1].spelling}")
