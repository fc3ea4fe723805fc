"""Writes the text of one function. All that it reads is folded into one running hash, which is its result."""

from .features import chance
from .symbols import Symbol

DENIALS = {f"workitem.id.{axis}": f'"amdgpu-no-workitem-id-{axis}"' for axis in "xyz"} | {
    "lds.kernel.id": '"amdgpu-no-lds-kernel-id"',
    "dispatch.ptr": '"amdgpu-no-dispatch-ptr"',
    "implicitarg.ptr": '"amdgpu-no-implicitarg-ptr"',
}
# %id numbers the %count work-items of the group, and %uniform is the same small number in all of them.
PARAMETERS = "i32 %hash, i32 %id, i32 %count, i32 %uniform"


class Builder:
    def __init__(self, world, name):
        self.world, self.random, self.features = world, world.random, world.features
        self.name = name
        self.hash = "%hash"
        self.block = "entry"
        self.allocas, self.lines = [], []
        self.serial = 0
        self.inputs = set()  # the keys of DENIALS that it reads, also through calls
        self.memory = "none"  # for memory(...); None once it may touch anything
        self.synchronises = False
        self.vows = []  # further attributes that are true of it

    def chance(self, percent):
        return chance(self.random, percent)

    def fresh(self, stem):
        self.serial += 1
        return f"{stem}{self.serial}"

    def emit(self, line):
        self.lines.append("  " + line)

    def value(self, expression):
        name = self.fresh("%v")
        self.emit(f"{name} = {expression}")
        return name

    def intrinsic(self, result, name, *arguments):
        """Calls a function that no module defines. Each argument is a type and a value."""
        kinds = ", ".join(argument.rsplit(" ", 1)[0] for argument in arguments)
        self.world.add(Symbol(name, f"declare {result} {name}({kinds})"))
        call = f"call {result} {name}({', '.join(arguments)})"
        return self.emit(call) if result == "void" else self.value(call)

    def read_input(self, name):
        self.inputs.add(name)
        return self.intrinsic("ptr addrspace(4)" if name.endswith("ptr") else "i32", f"@llvm.amdgcn.{name}")

    def alloca(self, kind, alignment):
        name = self.fresh("%private")
        self.allocas.append(f"  {name} = alloca {kind}, align {alignment}, addrspace(5)")
        return name

    def mix(self, value):
        self.hash = self.value(f"add i32 {self.value(f'mul i32 {self.hash}, 31')}, {value}")

    def salted(self):
        return self.value(f"xor i32 {self.hash}, {self.random.randrange(1, 256) * 0x10101}")

    def same_index_twice(self, length):
        """Two values that are equal, which no optimiser can tell."""
        index = self.value(f"urem i32 %id, {length}")
        return index, self.value(f"add i32 {index}, {self.value('lshr i32 %uniform, 8')}")

    def begin(self, label):
        self.lines.append(f"{label}:")
        self.block = label

    def test_bit(self, value, bit):
        return self.value(f"icmp ne i32 {self.value(f'and i32 {value}, {bit}')}, 0")

    def uniform_condition(self):
        return self.test_bit("%uniform", self.random.choice([1, 2, 4]))

    def any_condition(self):
        return self.test_bit(self.random.choice(["%uniform", "%id", self.hash]), self.random.choice([1, 2, 4]))

    def branch(self, condition, then, otherwise=lambda: None):
        """Returns the blocks in which the two arms end."""
        labels = [self.fresh(stem) for stem in ("then", "else", "join")]
        self.emit(f"br i1 {condition}, label %{labels[0]}, label %{labels[1]}")
        before, ends = self.hash, []
        for label, arm in zip(labels, (then, otherwise), strict=False):
            self.begin(label)
            self.hash = before
            arm()
            ends.append((self.hash, self.block))
            self.emit(f"br label %{labels[2]}")
        self.begin(labels[2])
        if ends[0][0] != ends[1][0]:
            self.hash = self.value("phi i32 " + ", ".join(f"[ {value}, %{block} ]" for value, block in ends))
        return [block for _, block in ends]

    def loop(self, trips, body):
        """Runs `body(trip)` at least once."""
        label, after, trip, carried = (self.fresh(stem) for stem in ("loop", "after", "%trip", "%carried"))
        before, block = self.hash, self.block
        self.emit(f"br label %{label}")
        self.begin(label)
        position, self.hash = len(self.lines), carried
        body(trip)
        following = self.value(f"add i32 {trip}, 1")
        self.emit(f"br i1 {self.value(f'icmp ult i32 {following}, {trips}')}, label %{label}, label %{after}")
        self.lines[position:position] = [
            f"  {trip} = phi i32 [ 0, %{block} ], [ {following}, %{self.block} ]",
            f"  {carried} = phi i32 [ {before}, %{block} ], [ {self.hash}, %{self.block} ]",
        ]
        self.begin(after)

    def merge(self, kind, first, second, condition=None):
        """One of two values, by a select or a phi."""
        condition = condition or self.any_condition()
        if self.chance(50):
            return self.value(f"select i1 {condition}, {kind} {first}, {kind} {second}")
        blocks = self.branch(condition, lambda: None)
        return self.value(f"phi {kind} [ {first}, %{blocks[0]} ], [ {second}, %{blocks[1]} ]")

    def disguise(self, kind, pointer):
        """The same pointer, at times after an escape or as a flat one. Returns its type and its value."""
        if self.features.escapes and self.chance(8):
            if self.chance(50):
                pointer = self.value(f"inttoptr i32 {self.value(f'ptrtoint {kind} {pointer} to i32')} to {kind}")
            else:
                cell = self.alloca(kind, 4)
                self.memory = None
                self.emit(f"store volatile {kind} {pointer}, ptr addrspace(5) {cell}, align 4")
                pointer = self.value(f"load volatile {kind}, ptr addrspace(5) {cell}, align 4")
        if self.features.flat_pointers and self.chance(15):
            if not pointer.startswith("%"):
                return "ptr", f"addrspacecast ({kind} {pointer} to ptr)"
            flat = self.value(f"addrspacecast {kind} {pointer} to ptr")
            return (kind, self.value(f"addrspacecast ptr {flat} to {kind}")) if self.chance(15) else ("ptr", flat)
        return kind, pointer

    def emit_barrier(self):
        self.synchronises, self.memory = True, None
        self.emit('fence syncscope("workgroup") release')
        if self.world.processor.startswith("gfx12") and self.chance(70):
            self.intrinsic("void", "@llvm.amdgcn.s.barrier.signal", "i32 -1")
            self.intrinsic("void", "@llvm.amdgcn.s.barrier.wait", "i16 -1")
        else:
            self.intrinsic("void", "@llvm.amdgcn.s.barrier")
        self.emit('fence syncscope("workgroup") acquire')

    def call(self, target, callees, extra="", uniform="%uniform", metadata=""):
        """Calls `target`, which is one of the builders in `callees`."""
        for callee in callees:
            self.inputs |= callee.inputs
            self.synchronises |= callee.synchronises
            if callee.memory != "none":
                self.memory = None
        finished = len(callees) == 1 and callees[0] is not self
        promises = f" #<<{' '.join(callees[0].promises())}>>" if finished and self.chance(40) else ""
        arguments = f"i32 {self.hash}, i32 %id, i32 %count, i32 {uniform}{extra}"
        self.hash = self.value(f"call i32 {target}({arguments}){promises}{metadata}")

    def promises(self):
        """Attributes that are true of the function as it stands."""
        promises = ["convergent"] * self.synchronises + self.vows
        if self.features.attributes:
            promises += [denial for name, denial in DENIALS.items() if name not in self.inputs]
            promises += [f"memory({self.memory})"] * (self.memory is not None)
        return promises

    def attributes(self, *more):
        return "#<<" + " ".join([*self.promises(), *more, "nounwind", f'"target-cpu"="{self.world.processor}"']) + ">>"

    def body(self):
        return "\n".join(["{", "entry:", *self.allocas, *self.lines, "}"])

    def finish(self, extra="", inlining=None, linkage=""):
        self.emit(f"ret i32 {self.hash}")
        head = f"i32 {self.name}({PARAMETERS}{extra})"
        inlining = inlining or self.random.choice(["", "", "noinline", "noinline", "noinline"])
        attributes = self.attributes(*inlining.split())
        declaration = f"declare hidden {head} {self.attributes()}"
        definition = f"define LINKAGE {head} {attributes} COMDAT {self.body()}"
        self.world.add(Symbol(self.name, declaration, definition, linkage=linkage))
