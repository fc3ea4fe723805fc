"""Loads a linked code object: its bytes, its kernels and the text of its instructions."""

import re
import struct
import subprocess
from dataclasses import dataclass
from pathlib import Path

import yaml

from tests.tools import tool

from .faults import Unsupported
from .memory import BASE

PROCESSORS = ("gfx90a", "gfx942")
_LOADED_SEGMENT = 1
_DYNAMIC_STACK_BYTES = 16384


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: str  # the metadata's `.value_kind`, such as "global_buffer", "by_value" or "dynamic_shared_pointer"
    offset: int
    size: int
    pointee_align: int

    @property
    def is_hidden(self):
        return self.kind.startswith("hidden_")


@dataclass(frozen=True)
class Kernel:
    """A kernel's descriptor and metadata. LLVM's AMDGPUUsage describes both."""

    entry: int
    lds_size: int
    scratch_size: int  # for each lane, with room for a stack if llc could not bound it
    argument_bytes: int
    resources: int  # COMPUTE_PGM_RSRC2
    properties: int  # a bit for each input that the kernel wants in scalar registers
    parameters: tuple  # hidden ones included
    largest_group: int
    required_group: tuple | None


@dataclass(frozen=True)
class Image:
    """A code object, relocated to `BASE`."""

    data: bytes
    processor: str
    kernels: dict
    symbols: dict  # the offset of each in `data`
    listing: dict  # from an address to the text and the words of its instruction


def load(path):
    report = _output("llvm-readelf-22", "--notes", "--symbols", "--relocs", "--wide", path)
    data = _segments(Path(path).read_bytes())
    relocations = r"^(\w{16}) +\w{16} R_AMDGPU_(?:RELATIVE64|ABS64) +(\w+)(?: \S+ \+ (\w+))?"
    for place, value, addend in re.findall(relocations, report, re.MULTILINE):
        struct.pack_into("<Q", data, int(place, 16), BASE + int(value, 16) + int(addend or "0", 16))
    symbols = {name: int(value, 16) for value, name in re.findall(r": (\w{16}) .* (\S+)$", report, re.MULTILINE)}
    notes = [yaml.load(text, yaml.CSafeLoader) for text in re.findall(r"---\n(.*?)\n\.\.\.", report, re.DOTALL)]
    processor = re.search(r"gfx\w+", notes[0]["amdhsa.target"])[0]
    if processor not in PROCESSORS:
        raise Unsupported(f"the code is for {processor}")
    described = [kernel for note in notes for kernel in note["amdhsa.kernels"]]
    kernels = {kernel[".name"]: _kernel(data, symbols[kernel[".symbol"]], kernel) for kernel in described}
    lines = re.findall(r"^\t(.*?)// (\w+):((?: [0-9A-F]{8})+)", _output("llvm-objdump-22", "-d", path), re.MULTILINE)
    listing = {BASE + int(address, 16): (text.strip(), words) for text, address, words in lines}
    return Image(bytes(data), processor, kernels, symbols, listing)


def _output(name, *arguments):
    return subprocess.run([tool(name), *arguments], check=True, capture_output=True, text=True).stdout


def _segments(elf):
    (table,) = struct.unpack_from("<Q", elf, 32)
    entry_size, count = struct.unpack_from("<2H", elf, 54)
    data = bytearray()
    for start in range(table, table + count * entry_size, entry_size):
        kind, _, offset, address, _, stored, size, _ = struct.unpack_from("<2I6Q", elf, start)
        if kind == _LOADED_SEGMENT:
            data += bytes(max(0, address + size - len(data)))
            data[address : address + stored] = elf[offset : offset + stored]
    return data


def _kernel(data, descriptor, metadata):
    lds_size, scratch_size, argument_bytes, _, entry = struct.unpack_from("<4Iq", data, descriptor)
    resources, properties = struct.unpack_from("<IH", data, descriptor + 52)
    required = metadata.get(".reqd_workgroup_size")
    return Kernel(
        entry=BASE + descriptor + entry,
        lds_size=lds_size,
        scratch_size=scratch_size + (_DYNAMIC_STACK_BYTES if metadata.get(".uses_dynamic_stack") else 0),
        argument_bytes=argument_bytes,
        resources=resources,
        properties=properties,
        parameters=tuple(map(_parameter, metadata.get(".args", ()))),
        largest_group=metadata[".max_flat_workgroup_size"],
        required_group=required and tuple(required),
    )


def _parameter(entry):
    place = entry[".offset"], entry[".size"]
    return Parameter(entry.get(".name", ""), entry[".value_kind"], *place, entry.get(".pointee_align", 1))
