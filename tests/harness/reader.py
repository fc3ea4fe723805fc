"""Links modules and takes the result apart. LLVM reprints the text first, so that each line has one known form."""

import re
from dataclasses import dataclass

from llvmlite import binding

from .syntax import Types, closing, split_operands, split_type

DATA_LAYOUT = (
    "e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128"
    "-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1"
)
SYMBOL = re.compile(r"@[-\w.$]+")
QUOTED = re.compile(r'([@%$]?)"([^"]*)"(:?)')
GLOBAL = re.compile(r"(@\S+) = (.*?)\b(global|constant|alias) (.*)")
HEADER = re.compile(
    r"(?:define|declare) .*?(ptr addrspace\(\d+\)|[\[{<].*[\]}>]|[-%\w.$]+) (@[-\w.$]+)(?=\()",
)


@dataclass
class Variable:
    """A variable in LDS."""

    size: int
    alignment: int
    address: int | None
    external: bool
    zeroed: bool


@dataclass
class Function:
    name: str
    result: str
    parameters: list  # of (type, name)
    variadic: bool
    is_kernel: bool
    attributes: str
    kernel_id: int | None
    body: list | None  # of lines; None for a declaration


@dataclass
class Module:
    types: Types
    variables: dict
    aliases: dict  # of LDS variables: name to constant expression
    other_globals: list  # of matches of GLOBAL
    functions: dict
    metadata: dict  # each numbered tuple's operands


def plain_name(name):
    """A spelling without quotes, so that brackets and commas in a name cannot mislead a split."""
    return name if re.fullmatch(r"[-\w.$]+", name, re.ASCII) else "quoted." + name.encode().hex()


def unquote(match):
    sigil, name, colon = match.groups()
    if not sigil and not colon:
        return match[0]
    return sigil + ("digit." if name[0].isdigit() else "") + plain_name(name) + colon


def parse(text, context):
    if not re.search(r'^\s*target\s+datalayout\s*=\s*"[^"]', text, re.MULTILINE):
        text = f'target datalayout = "{DATA_LAYOUT}" {text}'
    return binding.parse_assembly(text.replace("\ufeff", ""), context)


def reprint(module):
    return QUOTED.sub(unquote, str(module))


def keep_addresses_apart(text, number):
    """The backend takes an address from the module that it compiles, so linking must not merge such variables."""
    names = set(re.findall(r"^(@\S+) = .*addrspace\(3\) .*!absolute_symbol", text, re.MULTILINE))
    text = re.sub(r", comdat(?:\([^)]*\))?(?=.*!absolute_symbol)", "", text)
    return SYMBOL.sub(lambda name: f"@module{number}.{name[0][1:]}" if name[0] in names else name[0], text)


def link(texts, lowered, context):
    modules = []
    for number, text in enumerate(texts):
        if lowered and len(texts) > 1:
            with parse(text, context) as module:
                text = keep_addresses_apart(reprint(module), number)
        modules.append(parse(text, context))
    if len(modules) > 1:
        # The linker drops a linkonce definition that nothing has asked for yet, though a later module may.
        for module in modules:
            for value in (*module.functions, *module.global_variables):
                if value.linkage == binding.Linkage.linkonce_odr:
                    value.linkage = "weak_odr"
            module.data_layout = modules[0].data_layout
            module.triple = modules[0].triple
    with modules[0] as linked:
        for module in modules[1:]:
            linked.link_in(module)
        return reprint(linked)


def read(texts, lowered, context):
    text = link(texts, lowered, context)
    types = Types(dict(re.findall(r"\n(%\S+) = type (.*)", text)))
    groups = dict(re.findall(r"\nattributes (#\d+) = (.*)", text))
    numbers = dict(re.findall(r"\n(!\d+) = !\{i\d+ (\d+)", text))
    tuples = re.findall(r"\n(!\d+) = (?:distinct )?!\{(.*)\}", text)
    module = Module(types, {}, {}, [], {}, {name: body.split(", ") if body else [] for name, body in tuples})
    lines = iter(text.split("\n"))
    for line in lines:
        if line.startswith("@"):
            read_global(GLOBAL.match(line), numbers, module)
        elif line.startswith(("define ", "declare ")):
            body = list(iter(lines.__next__, "}")) if line.startswith("define") else None
            function = read_function(line, body, groups, numbers)
            module.functions[function.name] = function
    return module


def attached_number(text, kind, numbers):
    match = re.search(rf"!{kind} (!\d+)", text)
    return int(numbers[match[1]]) if match else None


def read_global(match, numbers, module):
    name, prefix, kind, rest = match.groups()
    value_type, tail = split_type(rest)
    if kind == "alias":
        target = split_operands(rest)[1]
        if re.match(r"ptr addrspace\(3\) |getelementptr [a-z ]*\(.*ptr addrspace\(3\) ", target):
            module.aliases[name] = target.removeprefix("ptr addrspace(3) ")
            return
    if "addrspace(3)" in prefix:
        alignment = re.search(r"\balign (\d+)", tail)
        size = module.types.size(value_type)
        # LLVM's preferred alignment, on which the optimiser relies where a definition states none.
        preferred = max(module.types.alignment(value_type), 16 if size > 16 else 1)
        module.variables[name] = Variable(
            size=size,
            alignment=int(alignment[1]) if alignment else preferred,
            address=attached_number(tail, "absolute_symbol", numbers),
            external="external " in prefix,
            zeroed=re.match(r"(zeroinitializer|0|0\.0+e\+00|null|false)(,|$)", tail) is not None,
        )
    elif "appending" not in prefix and 'section "llvm.metadata"' not in rest:
        module.other_globals.append(match)


def read_function(line, body, groups, numbers):
    header = HEADER.match(line)
    end = closing(line, header.end())
    operands = split_operands(line[header.end() + 1 : end - 1])
    group = re.search(r"#\d+", line[end:])
    return Function(
        name=header[2],
        result=header[1],
        parameters=[(split_type(operand)[0], operand.rsplit(" ", 1)[-1]) for operand in operands if operand != "..."],
        variadic="..." in operands,
        is_kernel=" amdgpu_kernel " in line,
        attributes=groups[group[0]] if group else "",
        kernel_id=attached_number(line, "llvm.amdgcn.lds.kernel.id", numbers),
        body=body,
    )
