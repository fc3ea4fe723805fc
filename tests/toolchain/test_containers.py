"""Objects, archives, bundles and compressed files: what the commands say of them, and the survey of many files."""

import bz2
import gzip
import io
import json
import lzma
import re
import shutil
import struct
import subprocess
import tarfile
import tracemalloc
import zipfile
from functools import cache
from pathlib import Path
from random import Random

import pytest
import zstandard

from ldslower import LowerError
from ldslower.ir import limits
from ldslower.toolchain import files
from ldslower.toolchain.containers.kinds import kind_of
from ldslower.toolchain.containers.members import PackedFile
from ldslower.toolchain.containers.search import Search
from tests.support import invoke, kernel, lds, module, touch
from tests.tools import ROOT, tool

BOTH = "--offload-arch=gfx90a --offload-arch=gfx1100"
OLD, NEW = "-c -fgpu-rdc --no-offload-new-driver", "-c -fgpu-rdc --offload-new-driver"
DEVICE = "--offload-device-only -emit-llvm --gpu-bundle-output"


@pytest.fixture(autouse=True)
def in_a_fresh_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@cache
def compiled(flags, name="k", words=100, clang="clang-22"):
    tool(clang.replace("clang", "clang-offload-bundler"))
    source = ["-x", "hip", "-nogpuinc", "-nogpulib", "-O1", f"-DNAME={name}", f"-DWORDS={words}"]
    subprocess.run([tool(clang), *source, *flags.split(), ROOT / "tests" / "containers.hip", "-o", "made"], check=True)
    return Path("made").read_bytes()


def text_of(name, size):
    return module(lds("a", size) + kernel(name, touch("a")))


def report(*arguments):
    done = invoke("report", "--format=json", "--verify=none", *arguments)
    assert done.exit_code == 0, done.stderr
    return json.loads(done.stdout)


def frames(document):
    return [(one["name"], one["processor"], one["size"]) for one in document["kernels"]]


def refusal(path):
    done = invoke(path, "-o", "out.ll")
    assert (done.exit_code, done.stderr.count("error:"), Path("out.ll").exists()) == (1, 1, False)
    return done.stderr


WITH_BITCODE = {
    "old driver": (OLD, "an ELF object"),
    "new driver": (NEW, "an ELF object"),
    "new driver with LTO": (f"{NEW} -flto", "give the device side"),
    "bundle": (f"-c {DEVICE}", "an offload bundle"),
    "compressed bundle": (f"-c {DEVICE} --offload-compress", "a compressed offload bundle"),
    "text bundle": (f"-S {DEVICE}", "an offload bundle of text"),
}


@pytest.mark.parametrize("case", WITH_BITCODE)
def test_report_reads_the_bitcode_that_other_commands_refuse(case):
    flags, kind = WITH_BITCODE[case]
    Path("k.o").write_bytes(compiled(f"{flags} {BOTH}"))
    assert frames(report("--each", "k.o")) == [("k", "gfx1100", 400), ("k", "gfx90a", 400)]
    assert kind in refusal("k.o")


def test_one_processor_is_reported_and_the_others_are_named():
    Path("k.o").write_bytes(compiled(f"-c {DEVICE} --offload-compress {BOTH}", clang="clang-19"))
    document = report("k.o")
    assert frames(document) == [("k", "gfx1100", 400)]
    assert "for gfx90a, give --mcpu or --each" in document["notes"][0]
    assert frames(report("k.o", "--mcpu=gfx90a")) == [("k", "gfx90a", 400)]
    assert "no code for gfx942, only for gfx1100, gfx90a" in invoke("report", "k.o", "--mcpu=gfx942").stderr


def test_a_library_gives_the_embedded_bitcode_of_each_of_its_objects():
    flags = "-c -fPIC -Xclang -fembed-bitcode=all --offload-arch=gfx90a"
    Path("a.o").write_bytes(compiled(f"{flags} --offload-compress"))
    Path("b.o").write_bytes(compiled(flags, "other", 200))
    subprocess.run([tool("ld.lld-22"), "-shared", "a.o", "b.o", "-o", "lib.so"], check=True)
    assert frames(report("--each", "lib.so")) == [("other", "gfx90a", 800), ("k", "gfx90a", 400)]


WITHOUT_BITCODE = {
    "-c": ("an ELF object", "machine code"),
    "-c --offload-compress": ("an ELF object", "machine code"),
    "-c --offload-device-only --no-gpu-bundle-output": ("an AMDGPU code object", "machine code"),
    "-c --offload-host-only": ("an ELF object", "no code for AMDGPU"),
    "-S --offload-device-only": ("assembly", "-emit-llvm"),
}


@pytest.mark.parametrize("flags", WITHOUT_BITCODE)
def test_a_file_without_bitcode_is_named_with_what_to_do(flags):
    Path("k.o").write_bytes(compiled(f"{flags} --offload-arch=gfx90a"))
    message = refusal("k.o")
    assert all(words in message for words in (*WITHOUT_BITCODE[flags], "-emit-llvm"))
    assert invoke("report", "k.o").stderr == message


@pytest.mark.parametrize("start", ["#include <a.h>", "/* A licence. */\n// More.", "\ufeffkernel void k() {}"])
def test_source_code_is_named_with_how_to_compile_it(start):
    Path("k.hip").write_text(start, encoding="utf-8")
    assert "it is source code" in refusal("k.hip") and "-emit-llvm" in refusal("k.hip")
    assert kind_of(b"/* A licence. */\n" + text_of("k", 8).encode() + b"/* b */ //") is None


def test_an_archive_is_read_member_by_member():
    members = {
        "a/a-name-too-long-for-the-header.o": compiled(f"{OLD} {BOTH}"),
        "b/a-name-too-long-for-the-header.o": compiled(f"{NEW} --offload-arch=gfx90a", "other", 200),
        "b/finished.o": compiled("-c --offload-arch=gfx90a"),
        "b/notes.txt": b"not IR",
    }
    for name, data in members.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_bytes(data)
    subprocess.run([tool("llvm-ar-22"), "qc", "lib.a", *members], check=True)
    document = report("lib.a", "--mcpu=gfx90a")
    assert frames(document) == [("k", "gfx90a", 400), ("other", "gfx90a", 800)]
    (note,) = document["notes"]
    assert "lib.a(finished.o)" in note and "machine code" in note
    assert "it is an archive" in refusal("lib.a")
    subprocess.run([tool("llvm-ar-22"), "qc", "--thin", "a/thin.a", *members], check=True)
    assert "llvm-ar t" in refusal("a/thin.a")
    thin = report("a/thin.a", "--mcpu=gfx90a")
    assert sorted(frames(thin)) == frames(document) and thin["notes"][0].startswith(
        "thin.a(../b/finished.o) is left out"
    )
    Path("b/notes.txt").unlink()
    assert "its member ../b/notes.txt: there is no file" in invoke("report", "a/thin.a").stderr
    Path("a/thin.a").write_bytes(Path("a/thin.a").read_bytes()[:-9])
    assert "damaged or cut short" in invoke("report", "a/thin.a").stderr


COMPRESSORS = {"gzip": gzip.compress, "bzip2": bz2.compress, "xz": lzma.compress, "zstd": zstandard.compress}


@pytest.mark.parametrize("name", COMPRESSORS)
def test_a_compressed_module_is_read_whole_or_not_at_all(name, monkeypatch):
    text, compress = text_of("k", 24).encode(), COMPRESSORS[name]
    Path("k.z").write_bytes(compress(text[:50]) + compress(text[50:]))
    assert frames(report("k.z")) == [("k", "gfx90a", 24)]
    assert f"{name} -dc FILE" in refusal("k.z")
    Path("k.z").write_bytes(compress(text)[:-3])
    assert "damaged or cut short" in invoke("report", "k.z").stderr
    monkeypatch.setattr(limits, "MOST_BYTES", 10_000)
    with pytest.raises(LowerError, match="larger than the limit"):
        files.device_modules(compress(text + b" " * 10_000))


def zipped(method, *contents):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", method) as archive:
        for number, content in enumerate(contents):
            archive.writestr(f"{number}.ll", content)
    return packed.getvalue()


def tarred(*contents):
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w") as archive:
        for content in contents:
            entry = tarfile.TarInfo("k.ll")
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return packed.getvalue()


def understated(packed):
    """The zip file's directory says that its member has 100 bytes."""
    place = packed.rindex(b"PK\x01\x02") + 24
    return packed[:place] + struct.pack("<I", 100) + packed[place + 4 :]


def overlapping(content, count):
    """A bundle whose entries are all the same bytes."""
    name = b"hip-amdgcn-amd-amdhsa--gfx90a"
    entry = struct.pack("<QQQ", 32 + count * (24 + len(name)), len(content), len(name)) + name
    return b"__CLANG_OFFLOAD_BUNDLE__" + struct.pack("<Q", count) + count * entry + content


LIMIT = 1 << 18
THIRD, HUGE = text_of("k", 8).encode() + b"\n" * (LIMIT // 3), 64 * LIMIT
TOO_LARGE = {
    "gzip": lambda: gzip.compress(bytes(HUGE)),
    "bzip2": lambda: bz2.compress(bytes(HUGE)),
    "xz": lambda: lzma.compress(bytes(HUGE), preset=0),
    "streams": lambda: zstandard.compress(THIRD) * 200,
    "zip": lambda: zipped(zipfile.ZIP_DEFLATED, *[THIRD] * 3),
    "false size": lambda: understated(zipped(zipfile.ZIP_DEFLATED, bytes(HUGE))),
    "false size of bzip2": lambda: understated(zipped(zipfile.ZIP_BZIP2, bytes(HUGE))),
    "packed members": lambda: tarred(*[gzip.compress(THIRD)] * 3),
    "overlapping entries": lambda: overlapping(THIRD, 200),
}


@pytest.mark.parametrize("case", TOO_LARGE)
def test_members_share_one_limit_and_little_is_unpacked_past_it(case, monkeypatch):
    data = TOO_LARGE[case]()
    monkeypatch.setattr(limits, "MOST_BYTES", LIMIT)
    assert len(data) < LIMIT
    tracemalloc.start()
    try:
        with pytest.raises(LowerError, match="damaged" if case == "false size" else "larger than the limit"):
            files.device_modules(data)
        assert tracemalloc.get_traced_memory()[1] < HUGE / 4
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_a_member_counts_once_however_deep_it_lies(method, monkeypatch):
    monkeypatch.setattr(limits, "MOST_BYTES", LIMIT)
    found = files.device_modules(gzip.compress(tarred(zipped(method, THIRD, THIRD))))
    assert [one.text.encode() for one in found.modules] == [THIRD, THIRD]


@pytest.mark.parametrize("form", ["zip", "gztar"])
def test_modules_are_found_in_a_packed_folder(form):
    Path("folder").mkdir()
    Path("folder/k.ll").write_text(text_of("k", 24))
    Path("folder/README").write_text("not IR")
    assert frames(report(shutil.make_archive("packed", form, "folder"))) == [("k", "gfx90a", 24)]


def test_bitcode_that_llvm_cannot_read_is_blamed_inside_its_container():
    Path("k.gz").write_bytes(gzip.compress(b"BC\xc0\xde...."))
    assert re.search("gzip.*LLVM.*bitcode", refusal("k.gz"))


def test_damage_never_gives_a_traceback():
    random, refused = Random(0), 0
    Path("k.o").write_bytes(compiled(f"{NEW} {BOTH}"))
    subprocess.run([tool("llvm-ar-22"), "qc", "lib.a", "k.o"], check=True)
    samples = [compiled(f"{flags} {BOTH}") for flags, _ in WITH_BITCODE.values()] + [Path("lib.a").read_bytes()]
    for sample in filter(kind_of, samples):
        for _ in range(100):
            data = bytearray(sample[: random.choice([None, None, random.randrange(len(sample))])])
            for _ in range(4):
                # The headers and tables lie at the two ends.
                data[random.randrange(-1500, 400) % len(data)] = random.choice([0, 255, random.randrange(256)])
            try:
                Search(lambda data: "").visit(PackedFile(bytes(data)))
            except LowerError:
                refused += 1
    assert refused > 100


def save_unrelated_modules():
    """All define @k, so they could not be linked."""
    sizes = {"a/k.ll": 24, "b/k.ll": 40_000, "c.ll": 48, "d.ll": 20_000}
    for path, size in sizes.items():
        Path(path).parent.mkdir(exist_ok=True)
        Path(path).write_text(text_of("k", size))
    return list(sizes)


def test_a_survey_puts_the_worst_kernel_first():
    paths = save_unrelated_modules()
    assert [one["module"] for one in report("--each", *paths)["kernels"]] == ["b/k.ll", "d.ll", "c.ll", "a/k.ll"]
    lines = invoke("report", "--each", "-j1", *paths[:2]).stdout.splitlines()
    assert [line.split()[:3] for line in lines] == [
        ["Occupancy", "LDS", "Scratch"],
        ["1", "40000", "0"],
        ["8", "24", "0"],
    ]


def test_a_survey_compares_occupancy_as_a_share_of_the_processors_most():
    Path("full.ll").write_text(text_of("k", 24))
    Path("half.ll").write_text(text_of("k", 32_768).replace("gfx90a", "gfx1100"))
    found = report("--each", "-j1", "full.ll", "half.ll")["kernels"]
    assert [(one["module"], one["attained"]["occupancy"]) for one in found] == [("half.ll", 8), ("full.ll", 8)]


def test_a_survey_goes_on_past_bad_files_and_then_fails():
    paths = save_unrelated_modules()
    Path("over.ll").write_text(text_of("big", 70_000))
    done = invoke("report", "--each", "-j1", "--verify=none", "--min-occupancy=2", "absent.ll", *paths, "over.ll")
    assert [line.split()[-2] for line in done.stdout.splitlines()[1:3]] == ["over.ll", "b/k.ll"]
    assert (done.exit_code, done.stderr.count("error:")) == (1, 1)
    for problem in (
        "3 problems",
        "absent.ll: cannot read",
        "@big is 4464 bytes over",
        "b/k.ll: @k has an occupancy of 1",
    ):
        assert problem in done.stderr


def test_a_pattern_must_match_somewhere_in_the_survey():
    Path("a.ll").write_text(text_of("first", 8))
    Path("b.ll").write_text(text_of("b", 8))
    assert len(report("--each", "-j1", "a.ll", "b.ll", "--launch=first=256")["kernels"]) == 2
    done = invoke("report", "--each", "-j1", "--verify=none", "a.ll", "b.ll", "--launch=c=256")
    assert (done.exit_code, done.stdout, "'c' of --launch matches no kernel" in done.stderr) == (1, "", True)


def test_a_pattern_without_template_arguments_gets_a_hint():
    Path("a.ll").write_text(text_of("_ZN3lib4scanILi4EEEvv", 8))
    assert "but '*::scan<*>' would" in invoke("report", "--verify=none", "a.ll", "--launch=scan=256").stderr
