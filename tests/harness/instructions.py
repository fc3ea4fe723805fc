"""Rewrites a function's instructions: accesses get checked, and the GPU's intrinsics go to the runtime."""

import re

from .copies import COPY, EVERY_COPY, Copies
from .runtime import APERTURE, INPUTS, LANE_BYTES, MISSING_INPUT, TRAP, UNDEFINED
from .schedule import BALLOT, MEET, PERMUTE, READ_FIRST_LANE, READ_LANE
from .syntax import closing, split_operands, split_sequence, split_type

INSTRUCTION = re.compile(r"  (%\S+ = )?(?:tail |musttail |notail )?([a-z]+) ?(.*)")
DECORATION = re.compile(r', ![\w.]+ !\d+| #\d+| syncscope\("[^"]*"\)')
# Dropped from calls because the definitions lose them too.
CONVENTION = re.compile(r"\b(?:fastcc|coldcc|amdgpu_gfx|inreg|signext|zeroext|(?:sret|byref)\(\S+\)) ")
ATTRIBUTES = re.compile(
    r"(?:(?:align \d+|(?:captures|range|dereferenceable\w*|initializes|nofpclass)\((?:[^()]|\([^()]*\))*\)"
    r"|no[a-z]+|readonly|writeonly|readnone|writable|immarg|dead_on_\w+) )*"
)
CALLEE = re.compile(r"@(llvm\.(?:amdgcn\.)?|ldslower\.)([\w.]+)(?=\()")
SPACES = {"ptr addrspace(3)": "lds", "ptr addrspace(5)": "private"}
IGNORED = re.compile(
    r"lifetime\.|donothing|assume|experimental\.noalias|dbg\.|prefetch|sideeffect"
    r"|sched\.|iglp\.|s\.(waitcnt|wait\.|nop|sleep|setprio)"
)
CROSS_LANE = {"readlane": READ_LANE, "readfirstlane": READ_FIRST_LANE, "ballot": BALLOT}
POLLS = re.compile(r"(?:load (?:atomic|volatile)|atomicrmw|cmpxchg) ")
WAITS = re.compile(r"s\.(?:waitcnt|wait\.|barrier)")
BUFFER_LOAD = re.compile(r"raw\.ptr\.(?:atomic\.)?buffer\.load\.(?:v\d+)?[if]\d+$")
PLAIN = {"wavefrontsize": "i32", "mbcnt.lo": "i32", "mbcnt.hi": "i32", "is.shared": "i1", "is.private": "i1"}


def bare(argument):
    """An argument of a call without its attributes."""
    kind, rest = split_type(argument)
    return f"{kind} {rest[ATTRIBUTES.match(rest).end() :]}"


def claimed_alignment(argument):
    match = re.search(r" align (\d+)", argument)
    return int(match[1]) if match else 1


class BodyTranslator:
    """The methods named after opcodes take the text `%name = ` or "", and the text after the opcode."""

    def __init__(self, module, undefined, lowered, claims):
        self.claims = claims
        self.types, self.metadata, self.lowered = module.types, module.metadata, lowered
        self.undefined = undefined
        self.serial = 0
        names = ("load", "store", "atomicrmw", "cmpxchg", "alloca", "addrspacecast", "call", "br", "unreachable")
        self.handlers = {name: getattr(self, name) for name in (*names, "fence", "ret")}

    def translate(self, function, view):
        self.function, self.view, self.lines, self.labels = function, view, [], set()
        self.copies = Copies(function, self.metadata, self.lowered)
        for line in function.body:
            self.original = line
            if "!" in line or "#" in line or '"' in line:
                if line.startswith("    #dbg_"):
                    continue
                line = DECORATION.sub("", line)
            match = INSTRUCTION.match(line)
            if match and match[2] in self.handlers:
                if POLLS.match(line, match.start(2)):
                    self.emit("call void @harness.poll()")
                self.handlers[match[2]](match[1] or "", match[3])
                continue
            if line and line[0] != " ":
                line = line[: line.index(":") + 1]
                self.labels.add(line[:-1])
            self.lines.append(line)
        return "\n".join(self.lines)

    def emit(self, line):
        self.lines.append(line)

    def value(self, expression):
        self.serial += 1
        self.lines.append(f"%harness.{self.serial} = {expression}")
        return f"%harness.{self.serial}"

    def fail(self, kind, detail=0):
        self.emit(f"call void @harness.fail(i64 {kind}, i64 {detail}, i64 0, i64 0)")

    def widen(self, operand):
        kind, value = split_type(operand)
        return value if kind == "i64" or value.isdigit() else self.value(f"zext {operand} to i64")

    def land(self, mask=EVERY_COPY):
        if self.copies.bits:
            self.emit(f"call void @harness.land(i64 {mask})")

    def checked(self, pointer, size, alignment, writes):
        """The host's pointer for an access, after the wait that llc would put before it."""
        if self.copies.bits and pointer.startswith("ptr addrspace(3)" if "addrspace(" in pointer[:14] else "ptr"):
            self.land(self.copies.awaited_by(self.original))
        host = self.host_pointer(pointer, size, alignment, writes)
        if self.claims and (number := self.claims.number(self.function, self.original)):
            claim = f"i32 {number}, ptr @harness.claim.{number}"
            self.emit(f"call void @harness.claim({host}, i64 {size}, {claim}, i32 {int(writes)})")
        return host

    def host_pointer(self, pointer, size, alignment, writes):
        space = SPACES.get(pointer[:16], "flat")
        return "ptr " + self.value(
            f"call ptr @harness.access.{space}({pointer}, i64 {size}, i64 {2 * alignment + writes})"
        )

    def checked_operand(self, operand, kind, align, writes):
        """As `checked`, for a pointer that may be followed by an ordering. One host thread needs none."""
        pointer = re.sub(r"( (unordered|monotonic|acquire|release|acq_rel|seq_cst))+$", "", operand)
        return self.checked(pointer, self.types.stored_size(kind), int(align[6:]), writes)

    def load(self, result, rest):
        kind, pointer, align = split_operands(rest.removeprefix("atomic ").removeprefix("volatile "))
        self.emit(f"{result}load {kind}, {self.checked_operand(pointer, kind, align, False)}, align 1")

    def store(self, result, rest):
        value, pointer, align = split_operands(rest.removeprefix("atomic ").removeprefix("volatile "))
        self.emit(f"store {value}, {self.checked_operand(pointer, split_type(value)[0], align, True)}, align 1")

    def atomicrmw(self, result, rest):
        operation, rest = rest.removeprefix("volatile ").split(" ", 1)
        pointer, value, align = split_operands(rest)
        host = self.checked_operand(pointer, split_type(value)[0], align, True)
        self.emit(f"{result}atomicrmw {operation} {host}, {value}")

    def cmpxchg(self, result, rest):
        pointer, expected, value, align = split_operands(rest.removeprefix("weak ").removeprefix("volatile "))
        host = self.checked_operand(pointer, split_type(value)[0], align, True)
        self.emit(f"{result}cmpxchg {host}, {expected}, {value}")

    def alloca(self, result, rest):
        if not rest.endswith(", addrspace(5)"):
            self.emit(f"{result}alloca {rest}")
            return
        kind, *count, align, _ = split_operands(rest)
        size = self.types.size(kind)
        host = self.value(f"alloca {', '.join([f'[{size} x i8]', *count, align])}")
        if count:
            size = self.value(f"mul i64 {self.widen(count[0])}, {size}")
        self.emit(f"{result}call ptr addrspace(5) @harness.allocate(ptr {host}, i64 {size})")

    def addrspacecast(self, result, rest):
        operand, target = rest.rsplit(" to ", 1)
        source = split_type(operand)[0]
        if source in SPACES:
            self.emit(f"{result}call ptr @harness.{SPACES[source]}.to.flat({operand})")
        elif target in SPACES:
            self.emit(f"{result}call {target} @harness.flat.to.{SPACES[target]}({operand})")
        elif "addrspace(3)" in source + target:
            integers = f"<{split_sequence(source)[0]} x i64>"
            low = self.value(f"ptrtoint {operand} to {integers}")
            flat = self.value(f"or {integers} {low}, splat (i64 {APERTURE})")
            self.emit(f"{result}inttoptr {integers} {flat} to {target}")
        else:
            self.emit(f"{result}bitcast {rest}")

    def br(self, result, rest):
        if not self.labels.isdisjoint(re.findall(r"label %([^,]+)", rest)):
            self.emit("call void @harness.tick()")
        self.emit(f"br {rest}")

    def fence(self, result, rest):
        self.land()

    def ret(self, result, rest):
        self.land()
        self.emit(f"ret {rest}")

    def unreachable(self, result, rest):
        self.fail(TRAP)
        self.emit("unreachable")

    def call(self, result, rest):
        rest = CONVENTION.sub("", rest)
        callee = CALLEE.search(rest)
        if callee is None or WAITS.match(callee[2]):
            self.land()
        if callee is None:
            if " asm " in rest or " byval(" in rest:
                self.assembly_or_byval(result, rest)
            else:
                self.emit(f"{result}call {rest}")
            return
        family, name = callee.groups()
        if IGNORED.match(name):
            return
        arguments = split_operands(rest[callee.end() + 1 : closing(rest, callee.end()) - 1])
        kind = re.search(r"(ptr addrspace\(\d+\)|[\[{<].*[\]}>]|\S+) $", rest[: callee.start()])[1]
        if family == "llvm.amdgcn.":
            self.gpu_intrinsic(result, kind, name, [bare(argument) for argument in arguments])
        elif name == "dynamic_shared_memory":
            self.emit(f"{result}inttoptr i32 {self.view.static_size} to ptr addrspace(3)")
        elif name in ("trap", "debugtrap", "ubsantrap"):
            self.fail(TRAP)
        elif name.startswith(("memcpy.", "memmove.", "memset.")):
            self.memory_intrinsic(name, arguments)
        elif name.startswith(("masked.gather", "masked.scatter", "masked.load", "masked.store")):
            self.masked_access(result, kind, arguments)
        else:
            self.emit(f"{result}call {rest}")

    def assembly_or_byval(self, result, rest):
        if result or not re.search(r' asm [a-z ]*"(;[^"]*)?"', rest):
            kind = split_type(rest[ATTRIBUTES.match(rest).end() :])[0]
            self.unsupported(result, kind, "inline assembly or a byval argument")

    def unsupported(self, result, kind, name):
        self.fail(UNDEFINED, len(self.undefined))
        self.undefined.append(name)
        if result:
            self.emit(f"{result}freeze {kind} poison")

    def gpu_intrinsic(self, result, kind, name, arguments):
        if name in INPUTS:
            which = list(INPUTS).index(name)
            if self.function.is_kernel and name.endswith(".x"):
                which += 16  # a kernel always gets these, and LLVM denies them for kernels that read them
            elif f'"{INPUTS[name]}"' in self.function.attributes:
                self.fail(MISSING_INPUT, which)
            wide = self.value(f"call i64 @harness.input(i64 {which})")
            self.emit(f"{result}{'trunc' if kind == 'i32' else 'inttoptr'} i64 {wide} to {kind}")
        elif name == "groupstaticsize":
            self.emit(f"{result}add i32 {self.view.static_size}, 0")
        elif name in PLAIN:
            self.emit(f"{result}call {PLAIN[name]} @harness.{name}({', '.join(arguments)})")
        elif name == "s.barrier":
            self.emit("call void @harness.barrier()")
        elif name in ("s.barrier.signal", "s.barrier.wait") and arguments[0].endswith(" -1"):
            self.emit(f"call void @harness.{name.removeprefix('s.barrier.')}()")
        elif COPY.search(self.original):
            self.copy_into_lds(arguments)
        elif name.startswith("make.buffer.rsrc.p8"):
            # A resource is only its base here: its stride and its number of records are not followed.
            self.emit(f"{result}bitcast {arguments[0]} to {kind}")
        elif BUFFER_LOAD.match(name):
            self.emit("call void @harness.poll()")
            host = self.host_pointer(self.advanced(*arguments[:3]), self.types.stored_size(kind), 1, False)
            self.emit(f"{result}load {kind}, {host}, align 1")
        elif name == "wave.barrier":
            self.meet(MEET)
        elif name == "ds.bpermute":
            self.cross_lane(result, kind, PERMUTE, arguments[1], arguments[0])
        elif name.split(".")[0] in CROSS_LANE and self.types.size(kind) <= LANE_BYTES:
            self.cross_lane(result, kind, CROSS_LANE[name.split(".")[0]], *arguments)
        else:
            self.unsupported(result, kind, f"@llvm.amdgcn.{name}")

    def advanced(self, pointer, *offsets):
        for offset in offsets:
            pointer = f"{split_type(pointer)[0]} {self.value(f'getelementptr i8, {pointer}, {offset}')}"
        return pointer

    def copy_into_lds(self, arguments):
        """Lanes lie 4 bytes apart, or 16 if each loads more than 4. The last offset moves both source and target."""
        source, base, size, *offsets, _ = arguments
        size = int(size.removeprefix("i32 "))
        low = self.value("call i32 @harness.mbcnt.lo(i32 -1, i32 0)")
        lane = self.value(f"call i32 @harness.mbcnt.hi(i32 -1, i32 {low})")
        distance = self.value(f"mul i32 {lane}, {4 if size <= 4 else 16}")
        width = max(size, 4)
        target = self.host_pointer(self.advanced(base, f"i32 {distance}", offsets[-1]), width, 1, True)
        source = self.host_pointer(self.advanced(source, *offsets), size, 1, False)
        bit = self.copies.bits[self.original]
        self.emit(f"call void @harness.copy(i64 {bit}, {target}, i64 {width}, {source}, i64 {size})")

    def meet(self, operation, lane="i32 0"):
        self.land()
        self.serial += 1
        self.emit(f"call void @harness.meet(i32 {self.serial}, i32 {operation}, {lane})")

    def cross_lane(self, result, kind, operation, operand, lane="i32 0"):
        slot = self.value("call ptr @harness.lane.value()")
        self.emit(f"store {operand}, ptr {slot}, align 1")
        self.meet(operation, lane)
        self.emit(f"{result}load {kind}, ptr {slot}, align 1")

    def memory_intrinsic(self, name, arguments):
        target, source, length = (bare(argument) for argument in arguments[:3])
        size = self.widen(length)
        if arguments[3].endswith(" true"):
            self.emit("call void @harness.poll()")
        target = self.checked(target, size, claimed_alignment(arguments[0]), True)
        if name.startswith("memset"):
            self.value(f"call ptr @memset({target}, i32 {self.value(f'zext {source} to i32')}, i64 {size})")
        else:
            source = self.checked(source, size, claimed_alignment(arguments[1]), False)
            self.value(f"call ptr @memmove({target}, {source}, i64 {size})")

    def masked_access(self, result, kind, arguments):
        """Lane by lane from the lowest, which is the order that a scatter promises."""
        writes = kind == "void"
        where, mask, values = (arguments[index] for index in ((1, 2, 0) if writes else (0, 1, 2)))
        alignment, where, mask, values = claimed_alignment(where), bare(where), bare(mask), bare(values)
        kind = split_type(values)[0]
        count, element = split_sequence(kind)
        width = self.types.stored_size(element)
        for lane in range(count):
            if where[0] == "<":
                pointer = (
                    f"{split_sequence(split_type(where)[0])[1]} {self.value(f'extractelement {where}, i32 {lane}')}"
                )
            else:
                pointer = f"{split_type(where)[0]} {self.value(f'getelementptr {element}, {where}, i32 {lane}')}"
                alignment = min(alignment, width)
            active = self.value(f"extractelement {mask}, i32 {lane}")
            host = self.checked(pointer, self.value(f"select i1 {active}, i64 {width}, i64 0"), alignment, writes)
            old = self.value(f"extractelement {values}, i32 {lane}")
            if writes:
                self.emit(f"store {element} {old}, {host}, align 1")
                continue
            loaded = self.value(f"load {element}, {host}, align 1")
            new = self.value(f"select i1 {active}, {element} {loaded}, {element} {old}")
            values = f"{kind} {self.value(f'insertelement {values}, {element} {new}, i32 {lane}')}"
        if not writes:
            self.emit(f"{result}freeze {values}")
