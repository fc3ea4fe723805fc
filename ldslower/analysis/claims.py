"""Which metadata and attributes stay true when the bytes behind a pointer are also used for something else.

The optimiser believes what an access says about aliasing. Once two variables or two allocas share bytes, a claim that
their accesses never meet is false. The lists here name what is known to be harmless, after LLVM 22's LangRef. Anything
that is not listed counts as such a claim.
"""

from ldslower.ir.instructions import Instruction
from ldslower.ir.lexer import words
from ldslower.ir.metadata import Field, Node
from ldslower.ir.values import Value

_HARMLESS_METADATA = words(
    # About the source, or about cost.
    "dbg DIAssignID annotation srcloc nosanitize pcsections prof unpredictable nontemporal memprof callsite "
    "heapallocsite llvm.loop irr_loop make.implicit "
    # About the value that is loaded or returned, or about the callee.
    "range nonnull noundef align dereferenceable dereferenceable_or_null fpmath nofpclass callees callee_type "
    # About the kind of memory, or about which fences order the access.
    "noalias.addrspace mmra amdgpu.no.fine.grained.memory amdgpu.no.remote.memory amdgpu.ignore.denormal.mode"
)

TYPE_CLAIMS = frozenset({"tbaa", "tbaa.struct"})
"""The claims that nearly every access from C, C++ or OpenCL has."""

# `readonly`, `writeonly` and `initializes` speak only of accesses through this one pointer.
_HARMLESS_ATTRIBUTES = words(
    "align noundef nonnull dereferenceable dereferenceable_or_null captures nocapture nofree returned inreg "
    "elementtype readnone readonly writeonly initializes"
)


def metadata_claims(instruction: Instruction) -> frozenset[str]:
    """The kinds of metadata on an access or a call that may be false of shared bytes. Dropping them is always legal."""
    return frozenset([found.kind for found in instruction.attachments if found.kind not in _HARMLESS_METADATA])


def attribute_claims(pointer: Value) -> frozenset[str]:
    """The attributes of a parameter or an argument that may be false of shared bytes, such as `noalias`."""
    flags = ("inbounds", "nuw", "nusw", "inrange") if pointer.kind == "expression" else ()
    return frozenset(pointer.attributes).difference(_HARMLESS_ATTRIBUTES, flags)


def claims_against_sharing(instruction: Instruction) -> frozenset[str]:
    """The metadata on an access that speaks against letting its variable share bytes.

    `!noalias` is left out. It speaks only of accesses that have an `!alias.scope`, and that is listed here itself.
    """
    return metadata_claims(instruction) - {"noalias"} if instruction.attachments else frozenset()


def claims_to_drop_from_call(call: Instruction) -> frozenset[str]:
    """The metadata to drop from a call that may reach a promoted alloca. Inlining copies it to the callee's accesses.

    Its `!alias.scope` stays, as it claims nothing against accesses that have lost their `!noalias`.
    """
    return metadata_claims(call) - {"alias.scope"}


def lasting_claims(pointer: Value) -> frozenset[str]:
    """The attributes on a pointer to an alloca that may become false when the alloca shares bytes.

    The alloca is live throughout a call that takes it, so attributes that speak only of that call stay true.
    """
    return attribute_claims(pointer) - {"noalias", "writable", "dead_on_unwind", "dead_on_return"}


def are_apart_by_scopes(first: Instruction, second: Instruction) -> bool:
    """Does one list as `!noalias` all the scopes that the other has in some domain?"""

    def listed(instruction: Instruction, kind: str) -> list[Node]:
        node = instruction.attachment(kind)
        return [one for one in (first.source.metadata.fields(node) if node else ()) if isinstance(one, Node)]

    for one, other in ((first, second), (second, first)):
        by_domain: dict[tuple[Field, ...], set[Node]] = {}
        for scope in listed(one, "alias.scope"):
            by_domain.setdefault(tuple(first.source.metadata.fields(scope)[1:2]), set()).add(scope)
        if any(scopes.issubset(listed(other, "noalias")) for scopes in by_domain.values()):
            return True
    return False
