"""Pads or swizzles LDS variables, so that their accesses spend fewer cycles in the banks.

A *remap* moves the byte at each offset `o` of a variable to `f(o)`. The simulator only says which remap is worth
having (`search`). That any remap leaves the program's meaning alone rests on the following, and on nothing else.

1. `f` is one-to-one, and keeps each *chunk* whole: a row of a padding, or an aligned granule of a swizzle. The variable
   grows to hold every `f(o)`, and is aligned to 16 bytes, so that an address and its offset have the same alignment.
2. Pointers keep their values. Only the address that an access is given changes, from `o` to `f(o)` bytes into the same
   variable. So arithmetic, comparisons, differences and `inbounds` mean what they meant. Two accesses meet if and only
   if they met before, so alias claims stay true. A claim of alignment is lowered to what `f` keeps.
3. Each access lies within one chunk, by the known bits and the range of its offset (`formulas`). The alignment that
   it claims counts for nothing, since the hardware forgives a false claim and programs rely on that. A vector, a
   number, a copy or a fill that may straddle chunks is split into parts that cannot (`parts`). Otherwise the variable
   does not get that remap.
4. Every access is in sight (`sight`). No other module can name the variable, now or after a later link (`ownership`).
   No code addresses LDS by number. Every use of a pointer into it is an access of known size, a comparison, a
   difference (`analysis.differences`), a derivation or an argument of a function whose body is final. Such a function
   is copied, so that its other callers keep the original. Variables that one pointer may point into form a *family*,
   and get the same remap or none.
5. All of that is proved again, on the very text that is edited, each time a remap is applied (`rewrite`).

Dynamic LDS and a kernel's LDS arguments cannot grow, and only the launch knows their sizes. Nothing rests on what
`--dynamic-lds` or the host code says. They are only swizzled, and these points stand in for 1 and 4 (`dynamic`).

6. The swizzle is `o ^ (o >> d & m)`, and the kernel computes `m` at its start. It reads the end of its LDS from the
   dispatch packet, and clears each bit of `m` that is not below the lowest set bit of the distance from a start to that
   end. So the bytes are a whole number of blocks, within each of which `f` only permutes. No address leaves what was
   allocated, and for an odd size `m` is 0 and nothing moves. Each formula is right for every such `m`.
7. All of a kernel's names and arguments are one family. `m` also loses each bit that would change or read a bit at or
   above the lowest set bit of a distance `D` between two starts. Then `f(D + o) = D + f(o)`, so all share one map of
   addresses. Arguments that lie side by side keep their own bytes, and those that overlap still meet where they met.
   A start has no known alignment, so no claim of alignment is raised.
8. Every pointer into those bytes is derived from those starts, in the kernel. No code calls the kernel, now or after
   a later link. Nothing that it reaches is out of sight, names dynamic LDS, asks where the frame ends, loads an LDS
   pointer or has assembly that may use LDS.
   The bytes last for one launch, so other kernels do not matter. A copied function is given `m`.

Like LLVM, it takes the input at its word: accesses stay inside their variable, and kernels are launched within their
attributes. Only `usage`, `search` and `choice` import the simulator, and NumPy. `trials` judges their remaps by llc's
figures.
"""
