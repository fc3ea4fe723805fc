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

Like LLVM, it takes the input at its word: accesses stay inside their variable, and kernels are launched within their
attributes. Only `search` and `choice` import the simulator, and NumPy. `trials` judges their remaps by llc's figures.
"""
