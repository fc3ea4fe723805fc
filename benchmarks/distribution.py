"""Measures a 7 KB tile copy and a 64-wide scatter on gfx942, with llc alone and after distribution.

Instructions are counted in llc's assembly. What a group stores is counted by running its IR on the host.
Run it from a checkout: python benchmarks/distribution.py
"""

import re
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

import ldslower
from ldslower.toolchain.llvm import Llvm
from tests.harness import Program

TILE_BYTES = 56 * 32 * 4
PROCESSOR = "gfx942"

COPY = f"""
target triple = "amdgcn-amd-amdhsa"
@tile = internal addrspace(3) global [56 x [32 x float]] poison, align 4
declare void @llvm.memcpy.p3.p1.i64(ptr addrspace(3), ptr addrspace(1), i64, i1)
declare i32 @llvm.amdgcn.workitem.id.x()

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) #0 !reqd_work_group_size !0 {{
  call void @llvm.memcpy.p3.p1.i64(ptr addrspace(3) align 4 @tile, ptr addrspace(1) align 4 %in,
                                   i64 {TILE_BYTES}, i1 false)
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr [7 x float], ptr addrspace(3) @tile, i32 %id
  %value = load float, ptr addrspace(3) %from
  %to = getelementptr float, ptr addrspace(1) %out, i32 %id
  store float %value, ptr addrspace(1) %to
  ret void
}}
attributes #0 = {{ "amdgpu-flat-work-group-size"="256,256" "uniform-work-group-size"="true" }}
!0 = !{{i32 256, i32 1, i32 1}}
"""

SCATTER = f"""
target triple = "amdgcn-amd-amdhsa"
@tile = internal addrspace(3) global [192 x float] poison, align 4
declare void @llvm.masked.scatter.v64f32.v64p3(<64 x float>, <64 x ptr addrspace(3)>, i32, <64 x i1>)

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) #0 {{
  %values = load <64 x float>, ptr addrspace(1) %in, align 4
  %mask = fcmp oge <64 x float> %values, zeroinitializer
  %to = getelementptr float, ptr addrspace(3) @tile, <64 x i32> <{", ".join(f"i32 {3 * i}" for i in range(64))}>
  call void @llvm.masked.scatter.v64f32.v64p3(<64 x float> %values, <64 x ptr addrspace(3)> %to, i32 4, <64 x i1> %mask)
  %index = load i32, ptr addrspace(1) %out
  %from = getelementptr float, ptr addrspace(3) @tile, i32 %index
  %value = load float, ptr addrspace(3) %from
  %next = getelementptr float, ptr addrspace(1) %out, i32 1
  store float %value, ptr addrspace(1) %next
  ret void
}}
attributes #0 = {{ "amdgpu-flat-work-group-size"="64,64" "uniform-work-group-size"="true" }}
"""


def measure(text: str, items: int) -> dict[str, int]:
    assembly = Llvm("amdgcn-amd-amdhsa", PROCESSOR).compile(text).assembly
    stores: list = []
    Program(text).run("k", [bytes(TILE_BYTES), bytes(TILE_BYTES)], (items, 1, 1), stores=stores)
    return {
        "LDS bytes stored": sum(store.width for store in stores),
        "LDS store instructions": len(re.findall(r"^\s+ds_write", assembly, re.MULTILINE)),
        "of them 128-bit": len(re.findall(r"^\s+ds_write_b128", assembly, re.MULTILINE)),
        "code bytes": int(re.findall(r"; codeLenInByte = (\d+)", assembly)[0]),
        "VGPRs": int(re.findall(r"; NumVgprs: (\d+)", assembly)[0]),
    }


def rows() -> list[dict[str, str | int]]:
    """One row for each case and figure."""
    found: list[dict[str, str | int]] = []
    for case, text, items in (("7 KB copy, 256 work-items", COPY, 256), ("64-wide scatter, one wave", SCATTER, 64)):
        alone = measure(text, items)
        shared = measure(ldslower.lower(text, ldslower.Options(mcpu=PROCESSOR, distribute=True)).text, items)
        found += [{"case": case, "figure": name, "llc": alone[name], "ldslower": shared[name]} for name in alone]
    return found


if __name__ == "__main__":
    print(f"{'case':<28}{'figure':<24}{'llc alone':>12}{'ldslower':>12}")
    for row in rows():
        print(f"{row['case']:<28}{row['figure']:<24}{row['llc']:>12,}{row['ldslower']:>12,}")
