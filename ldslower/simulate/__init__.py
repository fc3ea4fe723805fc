"""Works out the LDS address of each access for every work-item of a group, without a GPU.

One work-group runs in lockstep, with a NumPy array for each value. What the module does not say is made up: the
kernel's arguments and the group's place in the grid are *sampled*, and loaded data is noise. Each value remembers
which of these it depends on. Only the instructions that lead to an address, a branch or a stored integer are run, and
long loops are cut short.

So the result is one plausible execution, and it is advice. **Nothing that must be sound may rest on it.**

`kernels` is the way in. `trace` describes the accesses of the IR and `widths` those of the machine, `cycles` counts
their bank conflicts, and `remaps` counts them for other layouts. Importing any of these imports NumPy, which takes a
tenth of a second, so do that only where it is needed.
"""
