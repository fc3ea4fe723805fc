"""`ldslower cc`: runs the user's compiler so that device code passes through ldslower before code generation.

clang generates AMDGPU code in two places, and each has its own way in. Where a compile job does it, the jobs of
`clang -###` are run one by one and that job is cut in two (`replay`). Where lld does it, in a link with LTO, a script
stands in for lld (`link`). Neither adds an argument to the user's command, because HIP derives names from a hash of
the arguments, and neither changes how the code is optimised.
A job is cut only if all its `settings` are known to survive that.

`linting` and `launch_sites` add `--lint` and the launches in the host code. `front_end` serves them and `lint -p`.

Only `device` imports the planner, so that a command without device code starts at once.
"""
