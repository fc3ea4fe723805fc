"""Finds a function's allocas, and for each whether it could move to LDS and what that would be worth."""

from dataclasses import replace

from ldslower.amdgpu.target import BANK_BYTES, Machine, Shape, features_of
from ldslower.analysis.control import ControlFlow
from ldslower.analysis.lifetimes import disjoint_pairs
from ldslower.analysis.module import Analyses
from ldslower.analysis.pointers import Use, Web
from ldslower.decisions import Reason, because
from ldslower.formats.allocas import EVERY_ALLOCA, TURNED_OFF, AllocaSummary
from ldslower.formats.records import COPY_ATTRIBUTE
from ldslower.ir import types
from ldslower.ir.entities import Function
from ldslower.ir.instructions import Instruction
from ldslower.promote.claims import has_several_lifetimes
from ldslower.promote.obstacles import group_claim
from ldslower.promote.registers import can_be_vector, register_budget
from ldslower.promote.uses import Usages

_ACCESS_ROLES = ("read", "write", "update")
_LOOP_WEIGHT = 8
_MOST_LOOP_DEPTH = 6
_MOST_ALLOCAS_WITH_LIFETIMES = 64
_IN_REGISTERS = because("llc keeps it in registers", kind="in registers")


class Candidates:
    """Summarises the allocas of one module. It decides what is safe, and the planner what is worth the room."""

    def __init__(self, analyses: Analyses) -> None:
        self._analyses = analyses
        self._pointers = analyses.pointers
        self._usages = Usages(analyses.pointers)

    def of(self, function: Function, shape: Shape, machine: Machine, promote: bool) -> tuple[AllocaSummary, ...]:
        if not function.may_hold_alloca:
            return ()
        if obstacle := _obstacle_to_all(function, shape, machine, promote):
            return (AllocaSummary(EVERY_ALLOCA, obstacle=obstacle),)
        body = self._pointers.bodies[function]
        allocas = {found.name: found for found in body.instructions if found.opcode == "alloca" and found.name}
        if not allocas:
            return ()
        flow = self._analyses.flow(function)
        webs = {name: self._pointers.of_local(function, name) for name in allocas}
        summaries = {name: self._summary(function, flow, allocas[name], webs[name]) for name in allocas}
        room = register_budget(function, shape)
        arrays = [name for name, alloca in allocas.items() if alloca.parts.type.kind in ("array", "vector")]
        for name in sorted(arrays, key=lambda name: -_llvm_score(flow, webs[name])):
            alloca, size = allocas[name], summaries[name].size
            is_simple = 0 < size <= room and _count(alloca) == 1
            if is_simple and can_be_vector(function, alloca.parts.type, name, webs[name]):
                summaries[name], room = replace(summaries[name], obstacle=_IN_REGISTERS), room - size
        possible = [name for name, summary in summaries.items() if not summary.obstacle]
        for name in possible if COPY_ATTRIBUTE in function.attributes else ():
            summaries[name] = replace(summaries[name], obstacle=because("the run that copied its function left it"))
        pairs = disjoint_pairs(flow, {name: webs[name] for name in possible[:_MOST_ALLOCAS_WITH_LIFETIMES]})
        for name in {name for name, _ in pairs}:
            apart = tuple(other for other in possible if (name, other) in pairs)
            summaries[name] = replace(summaries[name], never_live_with=apart)
        return tuple(replace(summary, group=group_claim(function, machine)) for summary in summaries.values())

    def _summary(self, function: Function, flow: ControlFlow, alloca: Instruction, web: Web) -> AllocaSummary:
        name, parts, count = alloca.name or "", alloca.parts, _count(alloca)
        if not parts.understood or parts.flags or parts.space != types.PRIVATE or not parts.type.sized:
            return AllocaSummary(name, obstacle=because("it is not a plain alloca in the private address space"))
        if count is None or count < 0 or alloca.block != flow.entry:
            return AllocaSummary(name, obstacle=because("it is allocated at run time"))
        size, align = parts.type.size * count, alloca.alloca_align
        usage = self._usages.of(function, name)
        if usage.replaceable_callee and (not function.is_kernel or has_several_lifetimes(flow, web)):
            claims = because(
                "the linker may choose a body of @{} whose alias claims cannot be dropped", usage.replaceable_callee
            )
            usage = replace(usage, obstacle=because("its bytes would be used again, and {}", claims))
        is_used = usage.accesses or any(use.role == "compare" for use in web.uses)
        if usage.obstacle or not is_used or not size:
            callees = (self._pointers.module.functions.get(use.instruction.callee or "") for use in web.uses)
            inlined = any(callee and "alwaysinline" in callee.attributes for callee in callees)
            obstacle = usage.obstacle or because("it is never accessed", kind="never accessed")
            return AllocaSummary(name, size, align, obstacle=obstacle, enters_inlined=inlined)
        weight = 0
        for use in web.uses:
            accesses = self._usages.in_callee(use).accesses if use.role == "argument" else use.role in _ACCESS_ROLES
            weight += accesses * _LOOP_WEIGHT ** min(flow.loop_depth.get(use.instruction.block, 0), _MOST_LOOP_DEPTH)
        roles = {use.role for use in web.uses}
        if roles.isdisjoint(("argument", "update")) and not any(use.instruction.parts.ordering for use in web.uses):
            # We see every access, so we can lower the alignment that each claims. That saves padding in every slice.
            align = min(align, max(parts.type.align, BANK_BYTES))
        stays = all(map(_llc_follows, web.uses))
        return AllocaSummary(
            name,
            size,
            align,
            min(weight, 1 << 48),
            llc_would=function.is_kernel and stays and count == 1,
            needs_own_bytes=usage.enters_flat,
            is_compared_with_null=usage.must_not_be_null,
        )


def _obstacle_to_all(function: Function, shape: Shape, machine: Machine, promote: bool) -> Reason | None:
    if not promote or not features_of(machine, function.attributes).get("promote-alloca", True):
        return TURNED_OFF
    if "optnone" in function.attributes:
        return because("the function is optnone")
    if function.is_shader:
        return because("the function is a shader")
    if not function.is_kernel and machine.system != "amdhsa":
        return because("outside amdhsa only a kernel can learn the size of its work-group")
    if machine.system in ("amdpal", "mesa3d") and not shape.sizes:
        return because("on {} the size of the work-group is known only from !reqd_work_group_size", machine.system)
    return None


def _llc_follows(use: Use) -> bool:
    instruction = use.instruction
    if instruction.opcode == "getelementptr":
        return "inbounds" in instruction.parts.flags
    if instruction.opcode == "phi":
        return len(instruction.operands) <= 2
    return use.role != "argument" and instruction.opcode not in ("addrspacecast", "bitcast", "freeze")


def _count(alloca: Instruction) -> int | None:
    return alloca.operands[0].integer if alloca.operands else 1


def _llvm_score(flow: ControlFlow, web: Web) -> int:
    """llc gives registers to the allocas with the highest score first."""
    users = [use.instruction for use in web.uses if use.instruction.opcode != "getelementptr"]
    return sum(1 + 4 * flow.loop_depth.get(user.block, 0) for user in users)
