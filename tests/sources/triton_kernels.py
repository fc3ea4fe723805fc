"""Kernels for tests/builds/test_triton.py. Compiling them needs neither a GPU nor torch."""

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource
from triton.experimental import gluon
from triton.experimental.gluon import language as gl
from triton.experimental.gluon._runtime import GluonASTSource


@triton.jit
def softmax(source, result, count, BLOCK: tl.constexpr):
    columns = tl.arange(0, BLOCK)
    offsets = tl.program_id(0) * count + columns
    row = tl.load(source + offsets, mask=columns < count, other=-float("inf"))
    powers = tl.exp(row - tl.max(row, 0))
    tl.store(result + offsets, powers / tl.sum(powers, 0), mask=columns < count)


@gluon.jit
def pipeline(source, result, count, BUFFERS: gl.constexpr):
    """Half of the waves run a stage behind the others. With two buffers they read the one being filled."""
    product: gl.constexpr = gl.amd.AMDMFMALayout(4, [16, 16, 32], transposed=True, warps_per_cta=[2, 4])
    blocked: gl.constexpr = gl.BlockedLayout([1, 8], [8, 8], [8, 1], [1, 0])
    rows = gl.arange(0, 64, gl.SliceLayout(1, blocked))[:, None]
    offsets = rows * count + gl.arange(0, 64, gl.SliceLayout(0, blocked))[None, :]
    tiles = gl.allocate_shared_memory(gl.float16, [BUFFERS, 64, 64], gl.SwizzledSharedLayout(8, 2, 8, [1, 0]))
    ones = gl.full([64, 64], 1.0, gl.float16, gl.DotOperandLayout(1, product, 8))
    total = gl.zeros([64, 64], gl.float32, product)
    for step in gl.static_range(BUFFERS // 2):
        tiles.index(step).store(gl.load(source + offsets + step * 64))
    for step in range(0, count // 64):
        ahead = step + BUFFERS // 2
        with gl.amd.warp_pipeline_stage("load", priority=1):
            tile = tiles.index(step % BUFFERS).load(gl.DotOperandLayout(0, product, 8))
        with gl.amd.warp_pipeline_stage("multiply", priority=0):
            total = gl.amd.cdna4.mfma(tile, ones, total)
            tiles.index(ahead % BUFFERS).store(gl.load(source + offsets + ahead * 64))
    rows = gl.arange(0, 64, gl.SliceLayout(1, product))[:, None]
    gl.store(result + rows * 64 + gl.arange(0, 64, gl.SliceLayout(0, product))[None, :], total)


def build(kernel, element, processor, **constants):
    signature = {"source": f"*{element}", "result": "*fp32", "count": "i32", **dict.fromkeys(constants, "constexpr")}
    hints = {(position,): [["tt.divisibility", 16]] for position in range(3)}
    source = (GluonASTSource if kernel.is_gluon() else ASTSource)(kernel, signature, constants, hints)
    target = GPUTarget("hip", processor, 64 if processor.startswith("gfx9") else 32)
    return triton.compile(source, target=target, options={"num_warps": 8})


def build_softmax(processor="gfx942"):
    return build(softmax, "fp32", processor, BLOCK=4096)


def build_pipeline(buffers):
    return build(pipeline, "fp16", "gfx950", BUFFERS=buffers)
