"""Generated modules whose size can be turned up along one axis at a time."""

from random import Random

_NEARBY = 40


def call_graph(kernels, functions, variables, depth=4, seed=0):
    """Kernels that share layers of functions, which share small variables.

    A function calls up to two of the next layer. Callees and variables are chosen nearby, as in a library whose
    parts belong together, so what one kernel reaches does not grow with the module.
    """
    random, width = Random(seed), max(functions // depth, 1)

    def near(position, count):
        return (int(position * count) + random.randrange(_NEARBY)) % count

    def store(position):
        return (
            f"  %p = getelementptr i32, ptr addrspace(3) @v{near(position, variables)}, i32 %i\n"
            "  store i32 %i, ptr addrspace(3) %p, align 4\n"
        )

    def call(layer, position):
        return f"  call void @f{layer}_{near(position, width)}(i32 %i)\n"

    lines = ['target triple = "amdgcn-amd-amdhsa"\n']
    for index in range(variables):
        lines.append(f"@v{index} = internal addrspace(3) global [{random.randint(1, 8)} x i32] poison, align 4\n")
    for layer in range(depth):
        for index in range(width):
            fan_out = 0 if layer == depth - 1 else 2 if layer < 2 else 1
            calls = "".join(call(layer + 1, index / width) for _ in range(fan_out))
            # In a long chain only the ends use LDS, or the frames would not fit.
            body = store(index / width) if layer < 3 or layer == depth - 1 else ""
            lines.append(f"define internal void @f{layer}_{index}(i32 %i) #0 {{\n{body}{calls}  ret void\n}}\n")
    for index in range(kernels):
        body = store(index / kernels) + call(0, index / kernels) + call(0, index / kernels)
        lines.append(f"define amdgpu_kernel void @k{index}(i32 %i) #1 {{\n{body}  ret void\n}}\n")
    lines.append('attributes #0 = { noinline "target-cpu"="gfx90a" }\n')
    lines.append('attributes #1 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="1,256" }\n')
    return "".join(lines)
