"""Fills a function with statements, and keeps them free of races.

A work-item writes only its own elements. It reads another's only once all have written and a barrier has passed, and
nobody writes again before the next barrier. `State` follows that through branches, loops and calls. A barrier is put
in when the next statement needs one, and seldom otherwise: so the phases of different arrays often touch.
"""

from contextlib import contextmanager
from dataclasses import dataclass, field

from . import allocas, copies
from .accesses import I32, access, load, store
from .builder import PARAMETERS, Builder
from .claims import SEVERAL, SILENT
from .symbols import Symbol
from .variables import LDS, MARKER, base_pointer, declare_static, element_pointer


@dataclass
class State:
    valid: set = field(default_factory=set)  # arrays that every work-item has written
    dirty: set = field(default_factory=set)  # written since the last barrier
    watched: set = field(default_factory=set)  # read by others than the owner since the last barrier

    def copy(self):
        return State(set(self.valid), set(self.dirty), set(self.watched))

    def join(self, other):
        return State(self.valid & other.valid, self.dirty | other.dirty, self.watched | other.watched)


class Function(Builder):
    def __init__(self, world, name, arrays, callees, needs=(), divergent=False):
        super().__init__(world, name)
        self.arrays, self.callees = list(arrays), list(callees)
        self.needs = list(needs)  # the arrays that its callers must have written
        self.state = State(valid=set(needs))
        self.writes, self.peeks = set(), set()  # at any time, also through calls
        self.divergent = divergent  # whether only some work-items may be here, which rules out barriers
        self.privates = []
        self.depth = 0

    def statements(self, count):
        features, shallow = self.features, self.depth < 2
        together = not self.divergent
        choices = [
            (self.phase, 5),
            (self.write_any, 1),
            (self.read_any, 2),
            (self.merged_access, features.merged_pointers),
            (self.call_any, 5 * bool(self.callees)),
            (self.private_scope, 2 * (features.allocas and shallow)),
            (self.private_use, 3 * bool(self.privates)),
            (self.uniform_branch, features.branches and shallow),
            (self.divergent_branch, features.branches and shallow),
            (self.conditional_barrier, features.branches and together),
            (self.skewed_barriers, features.skewed_barriers and together and shallow),
            (self.plain_loop, features.loops and shallow),
            (self.surviving_loop, features.loops and together and shallow and self.chance(50)),
            (self.marked_phase, features.markers and together and self.chance(50)),
            (self.read_geometry, self.chance(50)),
            (self.read_low_bits, features.implied_alignment),
            (self.merged_fetch, 3 * (features.merged_direct_loads and sum(one.fetched for one in self.arrays) > 1)),
        ]
        options = [statement for statement, weight in choices for _ in range(weight)]
        for _ in range(count):
            self.random.choice(options)()

    def nested(self):
        self.depth += 1
        self.statements(self.random.randint(1, 2))
        self.depth -= 1

    @contextmanager
    def diverging(self):
        before, self.divergent = self.divergent, True
        yield
        self.divergent = before

    def barrier(self):
        self.emit_barrier()
        self.state = State(self.state.valid)

    def conflicts(self, writes=(), peeks=()):
        return not (self.state.watched.isdisjoint(writes) and self.state.dirty.isdisjoint(peeks))

    def make_safe(self, writes=(), peeks=()):
        """Whether the accesses may follow, after a barrier if they need one."""
        if self.conflicts(writes, peeks):
            if self.divergent:
                return False
            self.barrier()
        return True

    def note(self, writes=(), peeks=()):
        self.state.dirty.update(writes)
        self.state.watched.update(peeks)
        self.writes.update(writes)
        self.peeks.update(peeks)

    # Arrays

    def touch(self, operation, array, owner, extra=None, barrier_first=False):
        # llc lets an access with alias metadata overtake a direct-to-LDS load. Others' reads come after a barrier.
        target = SILENT if array.fetched and owner == "%id" else array.name
        element = array.element
        aligned = array.implied_alignment
        if (
            aligned
            and not extra
            and (array.first * element.size) % aligned == (array.stride * element.size) % aligned == 0
        ):
            element = element._replace(alignment=aligned)
        if extra or not (self.features.base_arguments and self.features.calls and self.chance(5 if array.size else 50)):
            access(self, operation, element, LDS, element_pointer(self, array, owner, extra), target, barrier_first)
            return
        callee = Builder(self.world, self.world.fresh("@indexes"))
        callee.memory = "argmem: readwrite"
        if barrier_first:
            callee.emit_barrier()
        operation(callee, element, LDS, element_pointer(callee, array, "%owner", base="%base"), target)
        callee.finish(f", {LDS} %base, i32 %owner", "noinline", self.random.choice(["", "hidden"]))
        self.call(callee.name, [callee], f", {LDS} {base_pointer(self, array, owner)}, i32 {owner}")

    def write(self, array, extra=None):
        # In divergent code the one work-item that writes a lone element might be absent.
        if (self.divergent and not array.stride) or not self.make_safe(writes=[array]):
            return

        def own():
            self.touch(store, array, "%id", extra)

        if array.fetched and self.chance(70):
            copies.fetch(self, array.element, element_pointer(self, array, copies.first_lane(self)))
        elif array.stride:
            own()
        else:
            self.branch(self.value("icmp eq i32 %id, 0"), own)
        self.state.valid.add(array)
        self.note(writes=[array])

    def read(self, array):
        if array not in self.state.valid:
            return
        blocked = self.conflicts(peeks=[array])
        if array.stride and ((blocked and self.divergent) or self.chance(60 if array.fetched else 20)):
            if array.element == I32 and self.chance(30) and self.make_safe(writes=[array]):
                pointer = element_pointer(self, array, "%id")
                self.mix(self.value(f'atomicrmw add {LDS} {pointer}, i32 3 syncscope("workgroup") monotonic, align 4'))
                self.note(writes=[array])
            else:
                self.touch(load, array, "%id")
        elif not (blocked and self.divergent):
            owner = self.value(f"urem i32 {self.value(f'add i32 %id, {self.random.choice([1, 5, 33, 65])}')}, %count")
            self.touch(load, array, owner, barrier_first=blocked)
            if blocked:
                self.state = State(self.state.valid)
            self.note(peeks=[array])

    def phase(self):
        if not self.arrays:
            return
        array = self.random.choice(self.arrays)
        self.write(array)
        if self.chance(10):
            self.intrinsic("void", "@llvm.amdgcn.sched.barrier", "i32 0")
        self.read(array)
        if not self.divergent and self.chance(75):
            self.barrier()
        if len(self.arrays) > 1 and self.chance(60):
            self.arrays.remove(array)  # an array that is done with can give its bytes to a later one

    def write_any(self):
        if self.arrays:
            self.write(self.random.choice(self.arrays))

    def valid_arrays(self):
        return sorted(self.state.valid, key=lambda array: array.name)

    def read_any(self):
        if self.state.valid:
            self.read(self.random.choice(self.valid_arrays()))

    def merged_access(self):
        arrays = [array for array in self.valid_arrays() if array.stride]
        pairs = [(one, two) for one in arrays for two in arrays if one != two and one.element == two.element]
        if not pairs:
            return
        pair = self.random.choice(pairs)
        writes = pair if self.chance(50) and self.make_safe(writes=pair) else ()
        pointer = self.merge(LDS, *(element_pointer(self, array, "%id") for array in pair))
        target = SILENT if any(array.fetched for array in pair) else SEVERAL
        access(self, store if writes else load, pair[0].element, LDS, pointer, target)
        self.note(writes=writes)

    def merged_fetch(self):
        """A direct-to-LDS load into one of two arrays. Its address must be the same in all lanes."""
        arrays = [array for array in self.arrays if array.fetched]
        pairs = [(one, two) for one in arrays for two in arrays if one != two and one.element == two.element]
        if not pairs:
            return
        pair = self.random.choice(pairs)
        for array in pair:
            if array not in self.state.valid:
                self.write(array)
        if self.state.valid.issuperset(pair) and self.make_safe(writes=pair):
            bases = [element_pointer(self, array, copies.first_lane(self)) for array in pair]
            copies.fetch(self, pair[0].element, self.merge(LDS, *bases, self.uniform_condition()))
            self.note(writes=pair)
            self.read(pair[0])

    def marked_phase(self):
        """A fresh array, which no other statement can touch outside its markers."""
        array = declare_static(self.world)
        self.make_safe(writes=[array])
        self.intrinsic("void", "@ldslower.lifetime.start", f"{LDS} {array.name}")
        self.write(array)
        self.read(array)
        self.state.valid.remove(array)
        early = self.chance(50)
        if not early:
            self.barrier()
        self.intrinsic("void", "@ldslower.lifetime.end", f"{LDS} {array.name}")
        if early:
            self.barrier()

    def read_geometry(self):
        arrays = [array for array in self.arrays if array.name != MARKER]
        if self.features.static_size and arrays:
            array = self.random.choice(arrays)
            size = self.intrinsic("i32", "@llvm.amdgcn.groupstaticsize")
            end = self.value(f"add i32 ptrtoint ({LDS} {array.name} to i32), {array.size}")
            # Static variables end inside the frame, and dynamic LDS starts past it.
            holds = self.value(f"icmp {'ule' if array.size else 'uge'} i32 {end}, {size}")
            self.mix(self.value(f"zext i1 {holds} to i32"))
        else:
            self.mix(self.read_input(f"workitem.id.{self.random.choice('xyz')}"))

    def read_low_bits(self):
        """The optimiser folds this to 0, as it turns sums of addresses into `or`."""
        for array in self.arrays:
            if array.implied_alignment:
                address = f"ptrtoint ({LDS} {array.name} to i32)"
                self.mix(self.value(f"and i32 {address}, {array.implied_alignment - 1}"))

    # Allocas

    def private_scope(self):
        created = [allocas.create(self) for _ in range(self.random.choice([1, 1, 2]))]
        self.privates += created
        self.nested()
        for private in created:
            allocas.retire(self, private)
            self.privates.remove(private)

    def private_use(self):
        allocas.use(self, self.privates)

    # Control flow

    def uniform_branch(self):
        self.two_arms(self.uniform_condition(), concurrent=self.divergent)

    def divergent_branch(self):
        with self.diverging():
            self.two_arms(self.any_condition(), concurrent=True)

    def two_arms(self, condition, concurrent):
        before, ends = self.state.copy(), []

        def arm():
            self.state = before.join(self.state) if concurrent else before.copy()
            self.nested()
            ends.append(self.state)

        self.branch(condition, arm, arm)
        self.state = ends[0].join(ends[1])

    def conditional_barrier(self):
        self.branch(self.uniform_condition(), self.emit_barrier)

    def skewed_barriers(self):
        """Odd waves meet the even ones' later barrier, so it parts nothing from what lies between the two."""
        odd = self.test_bit("%id", self.world.wave)
        self.branch(odd, self.emit_barrier)
        with self.diverging():
            self.nested()
        self.branch(odd, lambda: None, self.emit_barrier)

    def trips(self):
        return self.value(f"add i32 {self.value('and i32 %uniform, 1')}, 2") if self.chance(50) else 2

    def plain_loop(self):
        if self.divergent:
            return
        before = self.state.copy()

        def body(trip):
            self.nested()
            if not (self.state.dirty <= before.dirty and self.state.watched <= before.watched):
                self.barrier()

        self.loop(self.trips(), body)

    def surviving_loop(self):
        """Each trip seems to write before it reads, but later ones read what the first one wrote."""
        array = declare_static(self.world)

        def body(trip):
            if array.stride > 1:
                self.write(array, self.value(f"zext i1 {self.value(f'icmp ne i32 {trip}, 0')} to i32"))
            else:
                self.branch(self.value(f"icmp eq i32 {trip}, 0"), lambda: self.write(array))
            self.read(array)
            self.barrier()
            self.phase()
            if self.state.dirty or self.state.watched:
                self.barrier()

        self.barrier()
        self.loop(self.trips(), body)

    # Calls

    def call_any(self):
        usable = [callee for callee in self.callees if callee.divergent or not self.divergent]
        if not usable:
            return
        callees = [self.random.choice(usable)]
        if self.features.function_pointers and self.chance(40):
            callees.append(self.random.choice(usable))
        for array in (array for callee in callees for array in callee.needs):
            if array not in self.state.valid:
                self.write(array)
        writes = {array for callee in callees for array in callee.writes}
        peeks = {array for callee in callees for array in callee.peeks}
        if any(not self.state.valid.issuperset(callee.needs) for callee in callees) or not self.make_safe(
            writes, peeks
        ):
            return
        if len(callees) == 1:
            self.call(self.name_for(callees[0]), callees)
        else:
            self.call_indirectly(callees)
        after = callees[0].state.join(callees[-1].state)
        self.state = State(
            self.state.valid | after.valid, self.state.dirty | after.dirty, self.state.watched | after.watched
        )
        self.writes |= writes
        self.peeks |= peeks

    def name_for(self, callee):
        if not (self.features.aliases and self.chance(10)):
            return callee.name
        name = self.world.fresh("@alias")
        declaration = f"declare hidden i32 {name}({PARAMETERS}) {callee.attributes()}"
        definition = f"{name} = LINKAGE alias i32 (i32, i32, i32, i32), ptr {callee.name}"
        self.world.add(Symbol(name, declaration, definition, aliasee=callee.name, may_be_copied=False))
        return name

    def call_indirectly(self, callees):
        first, second = (f"ptr {callee.name}" for callee in callees)
        condition, form = self.uniform_condition(), self.random.choice(["select", "phi", "table"])
        if form == "select":
            target = self.value(f"select i1 {condition}, {first}, {second}")
        elif form == "phi":
            blocks = self.branch(condition, lambda: None)
            target = self.value(f"phi ptr [ {callees[0].name}, %{blocks[0]} ], [ {callees[1].name}, %{blocks[1]} ]")
        else:
            table = self.world.fresh("@table")
            definition = f"{table} = LINKAGE addrspace(1) global [2 x ptr] [{first}, {second}] COMDAT"
            self.world.add(Symbol(table, f"{table} = external hidden addrspace(1) global [2 x ptr]", definition))
            index = self.value(f"zext i1 {condition} to i32")
            cell = self.value(f"getelementptr ptr, ptr addrspace(1) {table}, i32 {index}")
            target = self.value(f"load ptr, ptr addrspace(1) {cell}, align 8")
            self.memory = None
        self.call(target, callees, metadata=f", !callees !<<{first}, {second}>>" if self.chance(40) else "")

    def recurse(self):
        """Calls itself up to three deep. It must come last, when all that the function does to LDS is known."""
        if self.conflicts(self.writes, self.peeks):
            if self.divergent:
                return
            self.barrier()
        private = allocas.create(self) if self.features.allocas else None
        self.synchronises |= not self.divergent
        smaller = self.value("lshr i32 %uniform, 1")
        self.branch(self.value("icmp ne i32 %uniform, 0"), lambda: self.call(self.name, [self], uniform=smaller))
        if private:
            allocas.retire(self, private)
