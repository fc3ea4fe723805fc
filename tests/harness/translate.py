"""Turns a module into host IR: LDS variables become addresses, and functions go through `BodyTranslator`."""

import re

from .claims import Claims
from .instructions import BodyTranslator
from .reader import SYMBOL
from .runtime import APERTURE, ARGUMENT_STRIDE, UNDEFINED
from .syntax import closing, split_operands, split_type

# x86 has two address spaces with 32-bit pointers, so types keep their amdgcn sizes.
HOST_SPACES = {"3": " addrspace(271)", "5": " addrspace(270)"}
PRELUDE = """
declare void @harness.fail(i64, i64, i64, i64)
declare void @harness.tick()
declare void @harness.poll()
declare void @harness.copy(i64, ptr, i64, ptr, i64)
declare void @harness.land(i64)
declare void @harness.claim(ptr, i64, i32, ptr, i32)
declare void @harness.signal()
declare void @harness.wait()
declare void @harness.barrier()
declare ptr @harness.access.lds(ptr addrspace(3), i64, i64)
declare ptr @harness.access.private(ptr addrspace(5), i64, i64)
declare ptr @harness.access.flat(ptr, i64, i64)
declare ptr addrspace(5) @harness.allocate(ptr, i64)
declare ptr @harness.lds.to.flat(ptr addrspace(3))
declare ptr @harness.private.to.flat(ptr addrspace(5))
declare ptr addrspace(3) @harness.flat.to.lds(ptr)
declare ptr addrspace(5) @harness.flat.to.private(ptr)
declare i1 @harness.is.shared(ptr)
declare i1 @harness.is.private(ptr)
declare i64 @harness.input(i64)
declare i32 @harness.wavefrontsize()
declare i32 @harness.mbcnt.lo(i32, i32)
declare i32 @harness.mbcnt.hi(i32, i32)
declare ptr @harness.lane.value()
declare void @harness.meet(i32, i32, i32)
declare ptr @memmove(ptr, ptr, i64)
declare ptr @memset(ptr, i32, i64)
"""


def translate(module, layout, lowered, check_claims):
    """The host IR, and the names that its UNDEFINED faults refer to by position."""
    undefined = []
    parts = [PRELUDE, *(f"{name} = type {body}" for name, body in module.types.definitions.items())]
    parts += [resolve(host_global(match), module, layout.initializers) for match in module.other_globals]
    claims = Claims(module) if check_claims else None
    bodies = BodyTranslator(module, undefined, lowered, claims)
    for function in module.functions.values():
        if function.body is not None:
            view = layout.view(function)
            code = resolve(bodies.translate(function, view), module, view)
            parts.append(f"define internal {signature(function)} {{\n{code}\n}}")
            if function.is_kernel:
                parts.append(entry_point(function))
        elif not function.name.startswith(("@llvm.", "@ldslower.lifetime.", "@ldslower.dynamic_shared_memory")):
            failure = f"call void @harness.fail(i64 {UNDEFINED}, i64 {len(undefined)}, i64 0, i64 0)"
            undefined.append(function.name)
            parts.append(f"define internal {signature(function, named=False)} {{\n{failure}\nunreachable\n}}")
    parts += claims.rows() if claims else ()
    text = re.sub(r" addrspace\((\d+)\)", lambda space: HOST_SPACES.get(space[1], ""), "\n".join(parts))
    return text, undefined


def signature(function, named=True):
    parameters = [f"{kind} {name}" if named else kind for kind, name in function.parameters]
    return f"{function.result} {function.name}({', '.join(parameters + ['...'] * function.variadic)})"


def entry_name(function):
    return f"harness.entry.{function.name[1:]}"


def entry_point(function):
    lines = [f"define void @{entry_name(function)}(ptr %arguments) {{"]
    for index, (kind, _) in enumerate(function.parameters):
        lines.append(f"%slot{index} = getelementptr i8, ptr %arguments, i64 {index * ARGUMENT_STRIDE}")
        lines.append(f"%value{index} = load {kind}, ptr %slot{index}, align 1")
    values = ", ".join(f"{kind} %value{index}" for index, (kind, _) in enumerate(function.parameters))
    return "\n".join([*lines, f"call void {function.name}({values})", "ret void", "}"])


def host_global(match):
    name, prefix, kind, rest = match.groups()
    if kind == "alias":
        return f"{name} = internal alias {rest}"
    space = re.search(r"addrspace\(\d+\) ", prefix)
    if re.search(r"\bextern(al|_weak) ", prefix):
        value = f"{split_type(rest)[0]} zeroinitializer"
    elif ' c"' in rest:
        value = re.sub(r'(, (section "[^"]*"|comdat(\(\S+\))?|align \d+|!\S+ !\d+))*( #\d+)?$', "", rest)
    else:
        value = split_operands(rest)[0]
    return f"{name} = internal {space[0] if space else ''}{kind} {value}, align 256"


def resolve(text, module, view):
    """Replaces LDS variables by their addresses, and constant casts by what they compute."""

    def address(match):
        name = match[0]
        if name in view.addresses:
            return f"inttoptr (i32 {view.addresses[name]} to ptr addrspace(3))"
        return SYMBOL.sub(address, module.aliases[name]) if name in module.aliases else name

    text = SYMBOL.sub(address, text)
    while (start := text.rfind("addrspacecast (")) >= 0:
        opening = start + len("addrspacecast ")
        end = closing(text, opening)
        text = text[:start] + constant_cast(*text[opening + 1 : end - 1].rsplit(" to ", 1)) + text[end:]
    return text


def constant_cast(operand, target):
    source, value = split_type(operand)
    if source == "ptr addrspace(3)":
        return f"getelementptr (i8, ptr inttoptr (i64 {APERTURE} to ptr), i64 ptrtoint ({operand} to i64))"
    if target in ("ptr addrspace(3)", "ptr addrspace(5)"):
        return f"inttoptr (i64 {-1 if value == 'null' else f'ptrtoint ({operand} to i64)'} to {target})"
    return value
