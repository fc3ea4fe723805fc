"""The LDS that a launch adds to a kernel: whether only the kernel can reach it, and the mask of its swizzle.

Its bytes belong to one launch, so each kernel's are remapped by themselves, and go by the kernel's name.
"""

from functools import reduce

from ldslower.amdgpu import intrinsics
from ldslower.amdgpu.assembly import statements_of
from ldslower.amdgpu.workitems import packet_word
from ldslower.analysis.bounds import Bounds
from ldslower.analysis.module import Analyses
from ldslower.analysis.offsets import ADDRESS_BITS, Unknown
from ldslower.analysis.remaps import Swizzle
from ldslower.callgraph.calls import is_complete
from ldslower.decisions import Mention, Reason, because
from ldslower.graphs import reverse_postorder
from ldslower.ir import surgery, types
from ldslower.ir.attributes import MEMORY_CLAIMS
from ldslower.ir.body import Body
from ldslower.ir.builder import FunctionEditor
from ldslower.ir.entities import Function, Variable
from ldslower.ir.module import Module
from ldslower.ir.values import Value, local, poison, symbol

MASK = Unknown(-1, "mask", poison(types.I32), Bounds.any(ADDRESS_BITS))
"""In a formula, the bits that a swizzle may change at this launch."""
ANY_SIZE = 1 << 24
"""More than any launch adds."""

_PACKET_LDS_OFFSET = 28
"""Where HSA's dispatch packet has `group_segment_size`: all of the group's LDS, static and dynamic."""
_FINDING_THE_START = intrinsics.FRAME_SIZE, intrinsics.DYNAMIC_MARKER
_FETCHING = "load", "atomicrmw", "extractvalue", "extractelement", "va_arg"


def dynamic_names(module: Module, user: Function | Variable) -> list[str]:
    """The names for dynamic LDS that it mentions itself."""
    named = (module.variables.get(found.name) for found in user.references)
    return sorted({one.name for one in named if one and _is_dynamic(one)})


def _is_dynamic(variable: Variable) -> bool:
    return variable.is_lds and not variable.is_alias and not variable.tail.type.size


def lds_parameters(kernel: Function) -> list[Value]:
    return [parameter for parameter in kernel.parameters if parameter.type.space == types.LDS]


def why_not_alone(analyses: Analyses, kernel: Function, system: str) -> Reason | None:
    """None if all pointers into a launch's LDS start as the kernel's own parameters and names, and its end is known."""
    module = analyses.module
    if system != "amdhsa":
        return because("only HSA tells a kernel how much LDS its launch adds")
    if any("amdgpu-hidden-argument" in parameter.attributes for parameter in kernel.parameters):
        return because("preloaded hidden arguments may leave no register to read the size of dynamic LDS by")
    if any(parameter.type.kind != "pointer" for parameter in lds_parameters(kernel)):
        return because("an argument is a vector of LDS pointers")
    if any(module.variables[name].attachment("absolute_symbol") for name in dynamic_names(module, kernel)):
        return because("it is pinned to an address")
    if not is_complete(analyses.module, analyses.bodies, kernel):
        return because("the kernel may run code that is out of sight, which could use dynamic LDS too")

    def entity_of(name: str) -> Function | Variable | None:
        return module.functions.get(name) or module.variables.get(name)

    def mentioned(name: str) -> list[str]:
        return [found.name for found in entity.references] if (entity := entity_of(name)) else []

    for name in reverse_postorder(kernel.name, mentioned):
        # An intrinsic need not be declared.
        stem = intrinsics.stem_of(name)
        reads_arguments = stem == intrinsics.KERNEL_ARGUMENTS and lds_parameters(kernel)
        if stem in _FINDING_THE_START or reads_arguments or intrinsics.intrinsic_named(name) is intrinsics.UNKNOWN:
            return because("{} may lead to dynamic LDS", Mention(name))
        if (entity := entity_of(name)) and (reason := _other_way_in(analyses, kernel, entity)):
            return reason
    return None


def _other_way_in(analyses: Analyses, kernel: Function, entity: Function | Variable) -> Reason | None:
    """How something that the kernel reaches might get at its dynamic LDS without being given a pointer."""
    name = Mention(entity.name)
    if entity is not kernel and dynamic_names(analyses.module, entity):
        return because("dynamic LDS is named by {}, which is not the kernel", name)
    if isinstance(entity, Function) and entity.is_definition and _has_foreign_address(analyses.bodies[entity]):
        return because("{} has assembly or a loaded pointer that may address dynamic LDS", name)
    return None


def _has_foreign_address(body: Body) -> bool:
    """The host can know where dynamic LDS starts, so it could pass an address inside a struct or a buffer."""
    for instruction in body.instructions:
        code = instruction.parts.callee
        statements = statements_of(code.name) if code is not None and code.kind == "assembly" else ()
        if any(one.touches_lds or one.kind == "unknown" for one in statements):
            return True
        pointers = (one for one in instruction.inputs if one.kind == "local" and one.type.space == types.LDS)
        if any((source := body.definitions.get(one.name)) and source.opcode in _FETCHING for one in pointers):
            return True
    return False


def emit_mask(owner: FunctionEditor, swizzle: Swizzle) -> Value:
    """Computes `MASK` at the start of a kernel. See points 6 and 7 of the package's argument."""
    editor, kernel, builder = owner.editor, owner.body.function, owner.at_entry()
    editor.change_attributes(kernel.header.attributes, MEMORY_CLAIMS | {"amdgpu-no-dispatch-ptr"})
    starts = [symbol(name, types.LDS) for name in dynamic_names(editor.module, kernel)]
    for parameter in lds_parameters(kernel):
        starts.append(local(parameter.name, parameter.type))
        for claim in ("nocapture", "captures", "initializes"):
            surgery.drop_attribute(editor, parameter, claim)

    def below_lowest_bit(number: Value) -> Value:
        return builder.binary("and", builder.binary("add", number, -1), builder.binary("xor", number, -1))

    first, *others = (builder.cast("ptrtoint", start, types.I32) for start in starts)
    mask = below_lowest_bit(builder.binary("sub", packet_word(builder, _PACKET_LDS_OFFSET), first))
    if others:
        distances = [builder.binary("sub", other, first) for other in others]
        alike = below_lowest_bit(reduce(lambda left, right: builder.binary("or", left, right), distances))
        mask = builder.binary("and", mask, builder.binary("lshr", alike, swizzle.distance))
    return builder.binary("and", mask, swizzle.changed)
