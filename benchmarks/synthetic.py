"""Generated modules whose size can be turned up along one axis at a time."""

from random import Random

_NEARBY = 40
_HEAD = 'target triple = "amdgcn-amd-amdhsa"\n'
_RESULT = "@result = addrspace(1) global i32 0, align 4\n"
_TAIL = """\
declare void @llvm.amdgcn.s.barrier()
attributes #0 = { noinline "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="1,256" }
attributes #1 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="1,256" }
"""
_BARRIER = """\
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
"""


def _variable(name, words):
    return f"@{name} = internal addrspace(3) global [{words} x i32] poison, align 4\n"


def _store(variable, pointer="%p"):
    return (
        f"  {pointer} = getelementptr i32, ptr addrspace(3) @{variable}, i32 %i\n"
        f"  store i32 %i, ptr addrspace(3) {pointer}, align 4\n"
    )


def _function(name, body):
    return f"define internal void @{name}(i32 %i) #0 {{\n{body}  ret void\n}}\n"


def _kernel(index, body):
    return f"define amdgpu_kernel void @k{index}(i32 %i) #1 {{\n{body}  ret void\n}}\n"


def call_graph(kernels, functions, variables, depth=4, own_words=0, seed=0):
    """Kernels that share layers of functions, which share small variables.

    A function calls up to two of the next layer. Callees and variables are chosen nearby, as in a library whose
    parts belong together, so what one kernel reaches does not grow with the module. Barriers part a kernel's
    accesses and calls. With `own_words`, each kernel also uses two buffers of that size in turn, which can share bytes.
    """
    random, width = Random(seed), max(functions // depth, 1)

    def near(position, count):
        return (int(position * count) + random.randrange(_NEARBY)) % count

    def store(position):
        return _store(f"v{near(position, variables)}")

    def call(layer, position):
        return f"  call void @f{layer}_{near(position, width)}(i32 %i)\n"

    lines = [_HEAD, *(_variable(f"v{index}", random.randint(1, 8)) for index in range(variables))]
    for layer in range(depth):
        for index in range(width):
            fan_out = 0 if layer == depth - 1 else 2 if layer < 2 else 1
            calls = "".join(call(layer + 1, index / width) for _ in range(fan_out))
            # In a long chain only the ends use LDS, or the frames would not fit.
            body = store(index / width) if layer < 3 or layer == depth - 1 else ""
            lines.append(_function(f"f{layer}_{index}", body + calls))
    for index in range(kernels):
        phases = [store(index / kernels), call(0, index / kernels), call(0, index / kernels)]
        for name in (f"first{index}", f"second{index}") if own_words else ():
            lines.append(_variable(name, own_words))
            phases.append(_store(name, f"%{name}"))
        lines.append(_kernel(index, _BARRIER.join(phases)))
    return "".join([*lines, _TAIL])


def callees_with_allocas(callees):
    """One kernel that calls them all. Their allocas are never live together, so all of them move to the same bytes."""
    body = (
        "  %a = alloca { [3 x i32] }, align 4, addrspace(5)\n"
        "  %p = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i\n"
        "  store i32 %i, ptr addrspace(5) %p, align 4\n"
        "  %x = load i32, ptr addrspace(5) %a, align 4\n"
        "  store i32 %x, ptr addrspace(3) @result, align 4\n"
    )
    functions = [_function(f"f{index}", body) for index in range(callees)]
    calls = "".join(f"  call void @f{index}(i32 %i)\n" for index in range(callees))
    return "".join([_HEAD, _variable("result", 1), *functions, _kernel(0, calls), _TAIL])


def indirect_calls(kernels, variables=8):
    """Each kernel calls through one table, which holds as many functions. So every kernel reaches them all.

    Before the call it uses two buffers in turn, which can share bytes.
    """
    table = ", ".join(f"ptr @f{index}" for index in range(kernels))
    call = (
        "  %cell = getelementptr ptr, ptr addrspace(1) @table, i32 %i\n"
        "  %callee = load ptr, ptr addrspace(1) %cell, align 8\n"
        "  call void %callee(i32 %i)\n"
    )
    lines = [_HEAD, f"@table = internal addrspace(1) global [{kernels} x ptr] [{table}]\n"]
    lines += (_variable(f"v{index}", 4) for index in range(variables))
    lines += (_variable(f"{name}{index}", 512) for index in range(kernels) for name in ("first", "second"))
    lines += (_function(f"f{index}", _store(f"v{index % variables}")) for index in range(kernels))
    for index in range(kernels):
        lines.append(_kernel(index, _BARRIER.join([_store(f"first{index}"), _store(f"second{index}", "%q"), call])))
    return "".join([*lines, _TAIL])


def _load(variable):
    return (
        f"  %{variable}.p = getelementptr i32, ptr addrspace(3) @{variable}, i32 %i\n"
        f"  %{variable} = load i32, ptr addrspace(3) %{variable}.p, align 4\n"
        f"  store volatile i32 %{variable}, ptr addrspace(1) @result, align 4\n"
    )


def filled_and_read(kernels, each=8, seed=0):
    """Each kernel fills some variables through shared functions, meets at one barrier, and reads them all back.

    Sharing would save a granule, but all of the variables are live across the barrier.
    """
    random = Random(seed)
    lines = [_HEAD, _RESULT, *(_variable(f"v{index}", random.randint(16, 256)) for index in range(kernels))]
    lines += (_function(f"f{index}", _store(f"v{index}")) for index in range(kernels))
    for index in range(kernels):
        chosen = sorted({(index + step) % kernels for step in random.sample(range(_NEARBY), each)})
        fills = "".join(f"  call void @f{other}(i32 %i)\n" for other in chosen)
        lines.append(_kernel(index, fills + _BARRIER + "".join(_load(f"v{other}") for other in chosen)))
    return "".join([*lines, _TAIL])


def one_library(size):
    """As many kernels as functions. Each kernel calls all of the functions, and each function has a variable."""
    lines = [_HEAD, *(_variable(f"v{index}", 8) for index in range(size))]
    for index in range(size):
        following = f"  call void @f{index + 1}(i32 %i)\n" if (index + 1) % 10 and index + 1 < size else ""
        lines.append(_function(f"f{index}", _store(f"v{index}") + following))
    lines.append(_function("library", "".join(f"  call void @f{index}(i32 %i)\n" for index in range(0, size, 10))))
    lines += (_kernel(index, "  call void @library(i32 %i)\n") for index in range(size))
    return "".join([*lines, _TAIL])


def live_together(variables):
    """One kernel that writes all of its variables before a barrier, and reads them after it."""
    names = [f"v{index}" for index in range(variables)]
    body = "".join(_store(name, f"%{name}.q") for name in names) + _BARRIER + "".join(map(_load, names))
    return "".join([_HEAD, _RESULT, *(_variable(name, 4) for name in names), _kernel(0, body), _TAIL])


def many_copies(copies):
    """Each of 1,024 work-items copies 64 bytes to its own row of one tile, again and again, between barriers."""
    start = (
        "  %id = call i32 @llvm.amdgcn.workitem.id.x()\n"
        "  %other = xor i32 %id, 65\n"
        "  %row = getelementptr inbounds [16 x i32], ptr addrspace(3) @tile, i32 %id\n"
    )
    operands = "ptr addrspace(3) align 16 %row, ptr addrspace(1) align 16 %out, i32 64, i1 false"
    end = (
        "  %p = getelementptr inbounds i32, ptr addrspace(3) @tile, i32 %other\n"
        "  %x = load i32, ptr addrspace(3) %p, align 4\n"
        "  store volatile i32 %x, ptr addrspace(1) %out, align 4\n"
    )
    body = start + f"  call void @llvm.memcpy.p3.p1.i32({operands})\n{_BARRIER}" * copies + end
    kernel = f"define amdgpu_kernel void @k(ptr addrspace(1) %out) #0 {{\n{body}  ret void\n}}\n"
    attributes = 'attributes #0 = { "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="1024,1024" }\n'
    return "".join([_HEAD, _variable("tile", 16384), kernel, attributes])
