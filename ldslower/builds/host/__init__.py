"""Reads how a HIP program launches its kernels, from the IR of its host code.

clang gives each kernel a *stub*, which is a host function with the kernel's parameters, and a *handle*, which is a
global that stands for the kernel's address. `k<<<grid, group, bytes>>>(...)` becomes a call of
`__hipPushCallConfiguration` and then one of the stub.

`stubs` finds those in a module as the front end left it. `folding` has LLVM inline the code around each launch and fold
its constants. `sites` reads the launches from the result, `guards` what the branches before them say of their
arguments, and `launches` gives each to its kernel, which may be in another file.

What is read here is advice. Other code may launch a kernel too, so no change to device code may rest on it.
"""
