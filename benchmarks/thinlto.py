"""Times a generated project under ThinLTO with ldslower, beside full LTO without it, and `plan` at two sizes.

Four in five modules are libraries whose functions own LDS. The others hold a kernel that calls four libraries of its
own and one that many share. The builds start from IR, so the front end is in neither column. The edit changes one
library's code and doubles its LDS.

Run it from a checkout, with ninja, opt-22 and ld.lld-22 on the path: python benchmarks/thinlto.py [MODULES]
"""

import compileall
import gc
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from random import Random

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from ldslower import Options
from ldslower.driver import staged
from ldslower.ir.types import DATA_LAYOUT
from ldslower.toolchain import cores

MODULES = 200
FUNCTIONS = 6
ROUNDS = 48
"""A module has FUNCTIONS functions, each of ROUNDS rounds of 11 instructions."""
GROUP = 5
"""A kernel's module and its own libraries."""
SHARED_LIBRARIES = 4
EDITED = 2
PLAN_REPEATS = 3

HEAD = f"""target datalayout = "{DATA_LAYOUT}"
target triple = "amdgcn-amd-amdhsa"
declare i32 @llvm.amdgcn.workitem.id.x()
declare void @llvm.amdgcn.s.barrier()
attributes #0 = {{ convergent noinline nounwind "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="1,256" }}
"""
BARRIER = [
    'fence syncscope("workgroup") release',
    "call void @llvm.amdgcn.s.barrier()",
    'fence syncscope("workgroup") acquire',
]
RULES = """rule summarize
  command = $ldslower summarize $in -o $out
  restat = 1
rule plan
  command = $ldslower plan $in --out-dir plans --previous plans
  restat = 1
rule apply
  command = $ldslower apply $in --plan plans -o $out --verify none
  restat = 1
rule assemble
  command = opt-22 $flags $in -o $out
rule link
  command = ld.lld-22 -shared --no-undefined --fatal-warnings --plugin-opt=mcpu=gfx90a $
      --plugin-opt=-amdgpu-internalize-symbols $flags $in -o $out
"""
THIN_FLAGS = (
    "--thinlto-cache-dir=cache --plugin-opt=-force-import-all --plugin-opt=-avail-extern-to-local "
    "--plugin-opt=-avail-extern-gv-in-addrspace-to-local=3"
)


def define(head: str, lines: list[str]) -> str:
    return "\n  ".join([f"define {head} #0 {{", *lines]) + "\n}"


def stage(name: str, words: int, rounds: int, random: Random) -> str:
    """Mixes a value with other work-items' through the module's LDS."""
    lines = ["%id = call i32 @llvm.amdgcn.workitem.id.x()", "%own = getelementptr i32, ptr addrspace(3) @tile, i32 %id"]
    for step in range(rounds):
        lines += [
            f"store i32 %v{step}, ptr addrspace(3) %own",
            *BARRIER,
            f"%a{step} = add i32 %v{step}, {random.randrange(1, 256)}",
            f"%b{step} = and i32 %a{step}, {words - 1}",
            f"%p{step} = getelementptr i32, ptr addrspace(3) @tile, i32 %b{step}",
            f"%c{step} = load i32, ptr addrspace(3) %p{step}",
            f"%d{step} = mul i32 %c{step}, {random.randrange(1 << 30) | 1}",
            f"%e{step} = lshr i32 %d{step}, {random.randrange(1, 16)}",
            f"%v{step + 1} = xor i32 %e{step}, %a{step}",
        ]
    return define(f"internal i32 @{name}(i32 %v0)", [*lines, f"ret i32 %v{rounds}"])


def module_text(index: int, count: int, rounds: int = ROUNDS, is_edited: bool = False) -> str:
    random = Random(index)
    words = random.choice([256, 512]) * (2 if is_edited else 1)
    callees = [f"stage{number}" for number in range(FUNCTIONS)]
    parts = [HEAD, f"@tile = internal addrspace(3) global [{words} x i32] poison, align 4"]
    parts += [stage(name, words, rounds, random) for name in callees]
    if index % GROUP == 0:
        shared = GROUP * random.randrange(min(SHARED_LIBRARIES, count // GROUP)) + 1
        libraries = [f"library{number}" for number in sorted({*range(index + 1, index + GROUP), shared})]
        parts += [f"declare hidden i32 @{name}(i32) #0" for name in libraries]
        callees += libraries
    calls = [f"%v{step + 1} = call i32 @{name}(i32 %v{step})" for step, name in enumerate(callees)]
    if index % GROUP:
        parts.append(define(f"hidden i32 @library{index}(i32 %v0)", [*calls, f"ret i32 %v{len(calls)}"]))
    else:
        head = f"amdgpu_kernel void @kernel{index}(ptr addrspace(1) %out, i32 %v0)"
        parts.append(define(head, [*calls, f"store i32 %v{len(calls)}, ptr addrspace(1) %out", "ret void"]))
    return "\n".join([*parts, ""])


def build_file(names: list[str]) -> str:
    def each(pattern: str) -> str:
        return " ".join(pattern.format(name) for name in names)

    lines = [f'ldslower = "{sys.executable}" -m ldslower', RULES]
    for name in names:
        lines += [
            f"build {name}.lds.json: summarize {name}",
            f"build lowered/{name}: apply {name} | plans/{name}.plan.json",
            f"build thin/{name}.o: assemble lowered/{name}\n  flags = --thinlto-bc",
            f"build full/{name}.o: assemble {name}",
        ]
    lines += [
        f"build {each('plans/{}.plan.json')}: plan {each('{}.lds.json')}",
        f"build thin.hsaco: link {each('thin/{}.o')}\n  flags = {THIN_FLAGS}",
        f"build full.hsaco: link {each('full/{}.o')}",
    ]
    return "\n".join([*lines, ""])


def seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def run(folder: Path, *command: str) -> None:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode:
        raise RuntimeError(done.stdout[-2000:] + done.stderr[-2000:])


def row(case: str, baseline: str, before: float, measured: str, after: float) -> dict[str, str | float]:
    return {
        "case": case,
        "baseline": baseline,
        "baseline seconds": round(before, 2),
        "measured": measured,
        "measured seconds": round(after, 2),
        "measured / baseline": round(after / before, 3),
    }


def build_rows(folder: Path, count: int) -> list[dict[str, str | float]]:
    names = [f"module{index}.ll" for index in range(count)]
    for index, name in enumerate(names):
        (folder / name).write_text(module_text(index, count))
    (folder / "build.ninja").write_text(build_file(names))

    def both(case: str) -> dict[str, str | float]:
        full, thin = (
            seconds(lambda target=target: run(folder, "ninja", "-j", str(cores.usable()), target))
            for target in ("full.hsaco", "thin.hsaco")
        )
        return row(f"{case}, {count} modules", "full LTO", full, "ldslower and ThinLTO", thin)

    clean = both("clean build")
    (folder / names[EDITED]).write_text(module_text(EDITED, count, is_edited=True))
    return [clean, both("rebuild after one edit")]


def plan_seconds(folder: Path, count: int) -> tuple[float, float]:
    """The best of a few runs of the command, and of its work alone, without Python's start and the imports."""
    folder.mkdir()
    paths = [str(folder / f"module{index}.ll.lds.json") for index in range(count)]
    for index, path in enumerate(paths):
        # A function's length does not show in its summary.
        source = Path(path.removesuffix(".lds.json"))
        source.write_text(module_text(index, count, rounds=1))
        staged.summarize(str(source), path, Options())
    command = sys.executable, "-m", "ldslower", "plan", *(Path(path).name for path in paths), "--out-dir", "plans"
    whole, work = [], []
    for _ in range(PLAN_REPEATS):
        whole.append(seconds(lambda: run(folder, *command)))
        shutil.rmtree(folder / "plans")
        # The command turns the collector off too.
        gc.disable()
        work.append(seconds(lambda: staged.plan(paths, str(folder / "plans"), None, Options())))
        gc.enable()
        shutil.rmtree(folder / "plans")
    return min(whole), min(work)


def plan_rows(folder: Path, count: int) -> list[dict[str, str | float]]:
    few, many = plan_seconds(folder / "few", count), plan_seconds(folder / "many", 10 * count)
    return [
        row(case, f"{count:,} summaries", before, f"{10 * count:,} summaries", after)
        for case, before, after in zip(("plan", "plan, without start-up"), few, many, strict=True)
    ]


def rows(count: int = MODULES) -> list[dict[str, str | float]]:
    """One row for each comparison. `count` is a multiple of 5."""
    # An installed package has its bytecode.
    compileall.compile_dir(Path(staged.__file__).parent.parent, quiet=1)
    with tempfile.TemporaryDirectory() as folder:
        return build_rows(Path(folder), count) + plan_rows(Path(folder), count)


if __name__ == "__main__":
    for found in rows(*map(int, sys.argv[1:])):
        case, baseline, before, measured, after, ratio = found.values()
        print(f"{case:<38}{baseline:>14} {before:>7.2f} s{measured:>23} {after:>7.2f} s   ratio {ratio:.3f}")
