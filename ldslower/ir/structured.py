"""Writes conditionals, loops and whole new functions."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from ldslower.ir import types
from ldslower.ir.builder import Builder, FunctionEditor
from ldslower.ir.editor import Editor
from ldslower.ir.types import Type
from ldslower.ir.values import Value, local


def _enter(builder: Builder, hint: str) -> str:
    """Starts a new block, which a later phi can name however the code before it comes to be split."""
    name = builder.owner.fresh_name(hint)
    builder.branch(name)
    builder.start_block(name)
    return name


@contextmanager
def only_if(builder: Builder, condition: Value) -> Iterator[None]:
    if condition.integer:
        yield
        return
    inside, after = builder.owner.fresh_name("then"), builder.owner.fresh_name("after")
    builder.branch(inside, condition, after)
    builder.start_block(inside)
    yield
    builder.branch(after)
    builder.start_block(after)


def value_if(builder: Builder, condition: Value, compute: Callable[[], Value], otherwise: Value) -> Value:
    if condition.integer:
        return compute()
    before = _enter(builder, "if")
    with only_if(builder, condition):
        value, inside = compute(), builder.block
    return builder.phi(value.type, [(value, inside), (otherwise, before)])


@contextmanager
def counting(builder: Builder, start: Value, stop: Value, step: Value) -> Iterator[Value]:
    """A loop over an unsigned counter, which may run no times. The counter must not wrap."""
    fresh_name = builder.owner.fresh_name
    body, latch, after = fresh_name("loop"), fresh_name("latch"), fresh_name("after")
    following = local(fresh_name("next"), start.type)
    before = _enter(builder, "for")
    if start.integer == 0 and stop.integer:
        builder.branch(body)
    else:
        builder.branch(body, builder.compare("ult", start, stop), after)
    builder.start_block(body)
    counter = builder.phi(start.type, [(start, before), (following, latch)])
    yield counter
    builder.branch(latch)
    builder.start_block(latch)
    builder.emit(start.type, f"add nuw {counter}, {step.spelling}", name=following.name)
    builder.branch(body, builder.compare("ult", following, stop), after)
    builder.start_block(after)


class _NewFunction(FunctionEditor):
    """Owns a builder whose lines are not spliced into any body."""

    def __init__(self, editor: Editor) -> None:
        self.editor = editor
        self._taken = set()
        self._count = 0


@contextmanager
def outlined(caller: Builder, hint: str, arguments: Sequence[Value]) -> Iterator[tuple[Builder, list[Value]]]:
    """Calls a new function that is always inlined. Gives a builder for its body, and its parameters."""
    editor = caller.owner.editor
    owner = _NewFunction(editor)
    name = editor.fresh_name(hint)
    parameters = [local(owner.fresh_name("argument"), argument.type) for argument in arguments]
    builder = Builder(owner, "entry")
    yield builder, parameters
    lines = "".join(f"\n{line}" if line.endswith(":") else f"\n  {line}" for line in [*builder.lines, "ret void"])
    head = f"define internal void @{name}({', '.join(map(str, parameters))}) alwaysinline nounwind"
    editor.define(name, f"{head} {{\nentry:{lines}\n}}")
    caller.emit(types.VOID, f"call void @{name}({', '.join(map(str, arguments))})")


def resized(builder: Builder, value: Value, type: Type, extension: str = "zext") -> Value:
    if value.type.bits == type.bits:
        return value
    return builder.cast(extension if value.type.bits < type.bits else "trunc", value, type)
