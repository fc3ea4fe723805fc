"""hashcat's kernels for Office 2007. They all take the same 25 buffers, and hold hashes as big-endian words."""

import hashlib
import struct
import subprocess

import numpy as np

from .table import Problem, launch

_STATES, _BITMAPS, _MATCHES, _DIGESTS, _VERIFIERS, _MATCH_COUNT, _PARAMETERS = 4, range(6, 14), 14, 15, 18, 19, 24
_CANDIDATES, _ROUNDS = 128, 3


def _words(data):
    return np.frombuffer(data, ">u4").astype(np.uint32)


def _sha1(data):
    return hashlib.sha1(data).digest()


def _encrypted(key, block):
    command = ["openssl", "enc", "-aes-128-ecb", "-nopad", "-K", key.hex()]
    return subprocess.run(command, input=block, capture_output=True, check=True).stdout


def _arguments(states):
    buffers = [np.zeros(64, np.uint32)] * 25
    buffers[_STATES] = _words(b"".join(states))
    buffers[_PARAMETERS] = struct.pack("<11I4x2Q", 0, 0, 0, 0, 0, _ROUNDS, 1, 1, 0, 0, 0, 0, _CANDIDATES)
    return buffers


@launch("hashcat-office2007*", "^m09400_loop$", group=(_CANDIDATES,))
def iterate_hashes(random):
    states = [random.bytes(20) for _ in range(_CANDIDATES)]
    arguments = _arguments(states)
    for number in range(_ROUNDS):
        states = [_sha1(struct.pack("<I", number) + state) for state in states]
    return Problem(arguments, lambda *found: np.array_equal(found[_STATES], _words(b"".join(states))))


@launch("hashcat-office2007*", "^m09400_comp$", group=(_CANDIDATES,))
def compare_hashes(random):
    """One candidate is right, and the kernel finds it only if the AES tables in LDS are."""
    states, right, verifier = [random.bytes(20) for _ in range(_CANDIDATES)], 101, random.bytes(16)
    key = _sha1(bytes(byte ^ 0x36 for byte in _sha1(states[right] + bytes(4)).ljust(64, b"\0")))[:16]
    arguments = _arguments(states)
    arguments[_VERIFIERS] = _words(_encrypted(key, verifier) + bytes(24))
    arguments[_DIGESTS] = _words(_encrypted(key, _sha1(verifier)[:16]))
    for index in _BITMAPS:
        arguments[index] = b"\xff" * 4
    return Problem(arguments, lambda *found: found[_MATCH_COUNT][0] == 1 and found[_MATCHES][0] == right)
