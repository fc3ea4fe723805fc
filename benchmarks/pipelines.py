"""Plants faults in the pipelines of asynchronous copies that Triton makes. docs/benchmarks.md has the results.

usage: python -m benchmarks.pipelines

It needs Triton, and no GPU. LLVM 22 cannot compile these copies, so the emulator cannot say which single barrier or
wait is needed. Each mutant therefore changes all barriers or all waits of a kernel.
"""

import re
from collections import Counter

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource

import ldslower

BARRIER = re.compile(r"^.*call void @llvm\.amdgcn\.s\.barrier(?:\.signal|\.wait)?\(.*\n", re.MULTILINE)
WAIT = re.compile(r"(call void @llvm\.amdgcn\.(?:wait\.asyncmark|s\.wait\.asynccnt)\(i16 )(\d+)")
MUTATIONS = {
    "Unchanged": lambda text: text,
    "No barriers": lambda text: BARRIER.sub("", text),
    "Each wait leaves one more": lambda text: WAIT.sub(lambda wait: f"{wait[1]}{int(wait[2]) + 1}", text),
}


@triton.jit
def product(left, right, out, length, tile: tl.constexpr, step: tl.constexpr):
    rows, columns = tl.program_id(0) * tile + tl.arange(0, tile), tl.program_id(1) * tile + tl.arange(0, tile)
    inner, total = tl.arange(0, step), tl.zeros((tile, tile), tl.float32)
    for start in range(0, length, step):
        first = tl.load(left + rows[:, None] * length + (start + inner)[None, :])
        second = tl.load(right + (start + inner)[:, None] * length + columns[None, :])
        total = tl.dot(first, second, total)
    tl.store(out + rows[:, None] * length + columns[None, :], total.to(tl.float16))


@triton.jit
def attention(left, right, out, length, tile: tl.constexpr, step: tl.constexpr):
    rows, keys, depth = tl.program_id(0) * tile + tl.arange(0, tile), tl.arange(0, step), tl.arange(0, 64)
    queries = tl.load(left + rows[:, None] * 64 + depth[None, :])
    total, weight = tl.zeros((tile, 64), tl.float32), tl.zeros((tile,), tl.float32)
    for start in range(0, length, step):
        scores = tl.exp2(tl.dot(queries, tl.load(right + (start + keys)[None, :] * 64 + depth[:, None])))
        values = tl.load(right + (length + start + keys)[:, None] * 64 + depth[None, :])
        total, weight = tl.dot(scores.to(tl.float16), values, total), weight + tl.sum(scores, 1)
    tl.store(out + rows[:, None] * 64 + depth[None, :], (total / weight[:, None]).to(tl.float16))


CASES = [
    *((product, "gfx950", *shape) for shape in [(64, 64, 4, 2), (64, 32, 4, 3), (128, 32, 4, 4), (128, 64, 8, 3)]),
    *((attention, "gfx950", *shape) for shape in [(64, 64, 4, 2), (64, 32, 4, 3), (128, 64, 4, 4)]),
    *((kernel, "gfx1250", 64, 32, 4, stages) for kernel in (product, attention) for stages in (2, 3)),
]
"""The kernel, the processor, the tile, the step, the waves and the stages."""


def compiled(kernel, processor, tile, step, waves, stages):
    signature = dict(zip(kernel.arg_names, [*["*fp16"] * 3, "i32", "constexpr", "constexpr"], strict=True))
    hints = {(position,): [["tt.divisibility", 16]] for position in range(4)}
    source, lanes = (
        ASTSource(kernel, signature, {"tile": tile, "step": step}, hints),
        64 if processor.startswith("gfx9") else 32,
    )
    built = triton.compile(source, GPUTarget("hip", processor, lanes), {"num_warps": waves, "num_stages": stages})
    launch = {"*": (waves * lanes, 1, 1)}
    return built.asm["llir"], ldslower.Options(mcpu=processor, launch=launch, dynamic_lds=built.metadata.shared)


def main():
    print(f"| Kernel | {' | '.join(MUTATIONS)} |\n|---{'|---' * len(MUTATIONS)}|")
    totals = Counter()
    for kernel, *shape in CASES:
        text, options = compiled(kernel, *shape)
        if not WAIT.search(text):
            print(f"{kernel.__name__} {shape} is left out, because Triton gave it no asynchronous copies")
            continue
        found = {
            name: ldslower.diagnose(mutate(text), options, ignore="bank-conflict") for name, mutate in MUTATIONS.items()
        }
        totals.update({"kernels": 1} | {name: any(one.is_error for one in listed) for name, listed in found.items()})
        cells = (", ".join(sorted({one.rule for one in listed})) or "none" for listed in found.values())
        print(f"| {kernel.__name__} {shape} | {' | '.join(cells)} |", flush=True)
    print(f"| With an error, of {totals['kernels']} | {' | '.join(str(int(totals[name])) for name in MUTATIONS)} |")


if __name__ == "__main__":
    main()
