"""The names that the source gives to kernels and their parameters, where the module does not spell them out."""

import re

from ldslower.ir.names import demangled

_INNERMOST_BRACKETS = re.compile(r"<[^<>()]*>|\([^<>()]*\)|\([^()]*\)")
_COMMENT = re.compile(r"//.*|/\*(?s:.*?)\*/")
_DECORATION = re.compile(r"__attribute__|\[[^\[\]]*\]|=.*", re.DOTALL)


def kernel_name(symbol: str) -> str:
    """With its namespaces, but without its result, template arguments and parameters."""
    # With -fgpu-rdc, clang ends a static kernel's symbol with a hash of its file's path and command.
    symbol = re.sub(r"\.intern\.\w+$", "", symbol)
    name, count = demangled(symbol), int(symbol.startswith("_Z"))
    while count:
        name, count = _INNERMOST_BRACKETS.subn("", name)
    return name.removeprefix("void ").removeprefix("::").replace("::::", "::")


def identifier_of(name: str) -> str:
    """The word that the source uses for the kernel of this `kernel_name`."""
    return name.rpartition("::")[2]


def parameters_in(source: str, kernel: str) -> list[str]:
    """The names of the parameters, from text that starts at the kernel's line. None if macros may hide some."""
    source = _COMMENT.sub(" ", source)
    found = re.search(rf"\b{re.escape(identifier_of(kernel))}\s*\(", source.partition("{")[0])
    if found is None:
        return []
    depth, listed = 0, ""
    for letter in source[found.end() :]:
        depth += (letter in "(<") - (letter in ")>")
        if depth < 0:
            break
        listed += letter * (depth == 0 and letter not in ")>") or " "
    # A parameter has a type before its name. A lone word is a macro, or a type without a name.
    words = [re.findall(r"\w+", _DECORATION.sub(" ", parameter)) for parameter in listed.split(",")]
    is_plain = depth < 0 and "#" not in listed and all(len(parameter) > 1 for parameter in words)
    return [parameter[-1] for parameter in words] if is_plain else []
