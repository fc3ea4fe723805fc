"""Links modules with the real lld under ThinLTO, and reads what it made."""

import re
import subprocess
from dataclasses import dataclass

from ldslower import Options, lower_modules
from tests.tools import HIP_LINK_FLAGS, ROOT, tool

STRATEGIES = ["auto", "table", "module"]
NAME = r'@([-\w.$]+|"[^"]*")'


def run(name, *arguments, **options):
    done = subprocess.run([tool(name), *map(str, arguments)], capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stderr
    return done


def case(name):
    return {path.name: path.read_text() for path in sorted((ROOT / "tests/modules").glob(f"{name}.*"))}


def trapping(code_object):
    parts = re.split(r"\n[0-9a-f]+ <(.*)>:\n", run("llvm-objdump-22", "-d", code_object).stdout)
    return {name for name, code in zip(parts[1::2], parts[2::2], strict=True) if "s_trap" in code}


def frames(code_object):
    notes = run("llvm-readelf-22", "--notes", code_object).stdout
    found = re.findall(r"\.group_segment_fixed_size: (\d+).*?\.symbol: +(\S+)\.kd", notes, re.DOTALL)
    return {name: int(size) for size, name in found}


@dataclass
class Linked:
    warnings: str
    texts: list  # each module as lld optimised it
    traps: list  # for each module, the functions whose machine code has a trap
    frames: dict

    def reachable_traps(self):
        """Follows every mention from the kernels, and so every call, direct or not."""
        pattern = re.compile(rf"^(?:define [^@]*{NAME}(.*?)^}}|{NAME} = (?!external )([^\n]*))", re.M | re.S)
        modules = [{one[1] or one[3]: one[0] for one in pattern.finditer(text)} for text in self.texts]
        pending = [
            (index, name)
            for index, module in enumerate(modules)
            for name, text in module.items()
            if " amdgpu_kernel " in text
        ]
        assert pending
        seen = set(pending)
        for index, name in pending:
            for other in re.findall(NAME, modules[index][name]):
                homes = [index] if other in modules[index] else range(len(modules))
                fresh = {(home, other) for home in homes if other in modules[home]} - seen
                seen |= fresh
                pending += fresh
        return {name for index, name in seen if name.strip('"') in self.traps[index]}


def link(texts, folder, processor="gfx90a", hip=False):
    folder.mkdir(parents=True, exist_ok=True)
    objects = [f"{name}.o" for name in texts]
    for name, text in zip(objects, texts.values(), strict=True):
        # ThinLTO tells internal names apart by the name of their source file.
        (folder / f"{name}.ll").write_text(text)
        run("opt-22", "--thinlto-bc", f"{name}.ll", "-o", name, cwd=folder)
    flags = ["-shared", "--no-undefined", "--save-temps", "--thinlto-jobs=1", f"--plugin-opt=mcpu={processor}"]
    done = run("ld.lld-22", *flags, *(HIP_LINK_FLAGS if hip else []), *objects, "-o", "linked", cwd=folder)
    optimised = [run("opt-22", "-S", f"{name}.5.precodegen.bc", cwd=folder).stdout for name in objects]
    traps = [trapping(folder / f"linked.lto.{name}") for name in objects]
    return Linked(done.stderr, optimised, traps, frames(folder / "linked"))


def lower_and_link(texts, folder, processor="gfx90a", hip=False, **options):
    result = lower_modules(texts, Options(mcpu=processor, whole_program=True, verify="none", **options))
    # LDS or not, LLVM 22 deletes a call whose !callees names only copies that lose the link.
    lowered = {name: re.sub(r", !callees !\d+", "", text) for name, text in result.texts.items()}
    linked = link(lowered, folder, processor, hip)
    assert linked.warnings == ""
    assert linked.reachable_traps() == set()
    for kernel in result.plan.kernels:
        assert linked.frames[kernel.name] == kernel.size or not kernel.is_exact
    return linked
