"""Runs the pass of `--distribute` by itself, and compiles its result."""

import subprocess

from ldslower.amdgpu.target import Machine
from ldslower.distribute import distribute
from ldslower.ir.module import Module
from tests.tools import tool


def share(text, standard=True, machine=None):
    """Also checks that a second run changes nothing."""
    machine = machine or Machine()
    result, decisions = distribute(Module(text), machine, standard)
    assert distribute(Module(result), machine, standard)[0] == result
    return result, decisions


def compile_with(llc, text, *options):
    command = [tool(llc), "-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx942", *options]
    done = subprocess.run(command, input=text, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout
