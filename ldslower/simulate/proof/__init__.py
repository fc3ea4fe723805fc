"""Proves that no two waves of a group race in LDS. `prover.Prover` is the way in, and docs/proofs.md is the manual.

The claim is about one kernel at one known launch, for all arguments, data, group ids and trip counts: whenever two
waves touch one byte, and one writes it, a barrier with its fences lies between them. Two atomics are exempt, and so
are two writes of the same value.

The argument

1. Values. For each work-item, a `Fact` holds every value that a local can have. Exact values go through the
   simulator's arithmetic. The others are spans (`spans`), which wrap around as the machine's integers do. Whatever is
   not modelled may be anything: data, `undef`, private memory, a shift by the width, a frozen value that may be poison.
2. Paths. A `Path` stands for work-items that *may* be at a place. Each side of a branch is followed with all that may
   take it. A loop ends only when a trip begins in a state that an earlier trip covers. So each access of each real
   run is among those of the walk (`walk`).
3. Barriers. A path is *together* if every work-item that will ever act on LDS again is on it, at the same trip of each
   loop. A branch keeps it so if its condition is uniform, or if all other sides lead to no access and no barrier. Any
   other branch sets the work-items *apart*, until all its paths have come to one block. A barrier that is reached
   apart ends the proof, and so does one that follows the return of work-items that made an access apart. So all waves
   that still matter pass the same barriers in the same order, and the hardware pairs them as we do.
4. Uniform values. Only a value that is computed together can be uniform: from uniform operands, or by a plain load from
   a uniform address. For a load from LDS that holds up to the first race, since a write between two waves' loads would
   be one. The first race is therefore among the pairs of step 5. A load from global memory is uniform only in a
   kernel that polls nothing, for only there would a write between two waves' loads be a race.
5. Phases. An access stays in its path's `Phase` until a release, a barrier and an acquire have followed it together.
   Each new access is compared with all of the phase, and with itself. Paths that are apart share one phase, so their
   order does not matter. If two waves may meet in a byte, the proof ends (`phases`).
6. Regions. A pointer is an offset into one of a set of regions. Offsets are compared within a region, and two regions
   that may overlap meet everywhere. A pointer of unknown origin may point anywhere (`surroundings`).
7. Copies. A direct-to-LDS load is compared with the accesses of its own wave too, and no barrier orders it, until a
   stated wait that is reached together has covered it (`waits`). No work-item may end before that.
8. Everything else ends the proof where it is reached (`steps`): a call without a body, an unknown instruction or
   intrinsic, assembly that may touch LDS, any other copy, irreducible control flow, and the bound on work.

The assumptions

- The launch is the one given, and waves are formed from consecutive work-items, with x running fastest.
- The kernel has no undefined behaviour of another kind. A pointer into one variable does not reach another, poison
  reaches no address or branch, and no plain load from global memory races with a write.
- `freeze` gives all work-items the same result if its operand is uniform. A launch that traps is not judged.
- A wave that has ended has finished its accesses, and barriers no longer wait for it.
- OpenCL's runtime gives each `local` argument bytes of its own. Only the kernel's own casts make flat pointers to LDS.
- The compiler starts direct-to-LDS loads in the order of the program.
- An explicit wait for LDS just before a barrier does the work of both fences, as `ordering` has it.
"""
