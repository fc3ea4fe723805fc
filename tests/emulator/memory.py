"""The three memories. An access names an address for each of some lanes, and its data has a row of bytes for each."""

import numpy as np

from .banks import bank_cycles
from .bits import LOW_32
from .faults import MissingWait, OutOfBounds

BASE = 0x7F12_0000_0000
"""Where global memory starts, with the code object."""

SHARED_APERTURE, PRIVATE_APERTURE = 0x10000, 0x20000
"""The upper halves of flat addresses in LDS and in scratch."""

_PAGE = 4096


class GlobalMemory:
    """Buffers with unmapped pages between them."""

    def __init__(self):
        self._bytes, self._mapped = np.zeros(0, np.uint8), np.zeros(0, bool)

    def put(self, contents):
        """Makes a buffer of bytes or of an array, and returns its address."""
        data = np.frombuffer(contents if isinstance(contents, bytes) else contents.tobytes(), np.uint8)
        address, gap = BASE + len(self._bytes), _PAGE + -len(data) % _PAGE
        self._bytes = np.concatenate([self._bytes, data, np.zeros(gap, np.uint8)])
        self._mapped = np.concatenate([self._mapped, np.ones(len(data), bool), np.zeros(gap, bool)])
        return address

    def get(self, address, size):
        """Only the first byte must be in a buffer, as llc widens scalar loads within their alignment."""
        start = address - BASE
        if size and not (0 <= start < len(self._mapped) and self._mapped[start]):
            raise OutOfBounds(f"{address:#x} is outside every buffer")
        return self._bytes[start : start + size].tobytes()

    def access(self, addresses, size, data=None):
        places = _places(addresses - BASE, size)
        if len(places) and (places.min() < 0 or places.max() >= len(self._bytes) or not self._mapped[places].all()):
            raise OutOfBounds("a global access is outside every buffer")
        return _transfer(self._bytes, places, data)


class Lds:
    """One work-group's LDS. For each byte it knows which waves have read and written it since the last barrier."""

    def __init__(self, garbage):
        self._bytes = garbage
        self._readers, self._writers = np.zeros((2, len(garbage)), np.uint16)  # a bit for each wave
        self._is_written = np.zeros(len(garbage), bool)
        self._arriving = np.zeros(len(garbage), np.int32)  # how many direct loads are still to write each byte

    def forget_accesses(self):
        self._readers[:] = self._writers[:] = 0

    def access(self, wave, lanes, addresses, size, data=None):
        places = self._settled(addresses, size)
        if len(lanes):
            cycles, ideal = bank_cycles(lanes, places[:, 0], size, data is None)
            wave.group.counts.update({"LDS accesses": 1, "bank cycles": cycles, "ideal bank cycles": ideal})
            if data is None:
                self._record_read(wave, places)
            else:
                self._record_write(wave, places, data)
        return _transfer(self._bytes, places, data)

    def access_atomically(self, wave, addresses, size, data=None):
        """One half of a read-modify-write. These do not race with each other."""
        places = self._settled(addresses, size)
        if data is not None:
            if _has_others(self._readers[places] | self._writers[places], wave).any():
                wave.note("race: atomic after plain access")
            self._is_written[places] = True
        return _transfer(self._bytes, places, data)

    def start_direct_load(self, wave, addresses, data):
        """Returns the function that finishes the load. Until then nothing else may touch its bytes."""
        places = self._within(addresses, data.shape[1])
        self._record_write(wave, places, data)
        self._bytes[places] = data
        self._arriving[places] += 1

        def finish():
            self._arriving[places] -= 1
            self._writers[places] |= 1 << wave.number

        return finish

    def _within(self, addresses, size):
        return _places(_bounded(addresses, size, len(self._bytes), "LDS"), size)

    def _settled(self, addresses, size):
        places = self._within(addresses, size)
        if self._arriving[places].any():
            address = places[self._arriving[places] > 0].min()
            raise MissingWait(f"LDS address {address} is used before vmcnt covers the direct load that fills it")
        return places

    def _record_read(self, wave, places):
        if _has_others(self._writers[places], wave).any():
            wave.note("race: read after write")
        if not self._is_written[places].all():
            wave.note("read of unwritten LDS")
        self._readers[places] |= 1 << wave.number

    def _record_write(self, wave, places, data):
        if _has_others(self._readers[places], wave).any():
            wave.note("race: write after read")
        if (_has_others(self._writers[places], wave) & (self._bytes[places] != data)).any():
            wave.note("race: write after write")
        self._writers[places] |= 1 << wave.number
        self._is_written[places] = True


def access_scratch(wave, lanes, addresses, size, data=None):
    limit = wave.scratch.shape[1]
    places = _places(_bounded(addresses, size, limit, "scratch") + lanes * limit, size)
    return _transfer(wave.scratch.reshape(-1), places, data)


def _has_others(waves, wave):
    return waves & ~np.uint16(1 << wave.number) != 0


def _bounded(addresses, size, limit, name):
    addresses = addresses & LOW_32
    if len(addresses) and addresses.max() + size > limit:
        raise OutOfBounds(f"an access of {size} bytes at {addresses.max()} is outside the {limit} bytes of {name}")
    return addresses


def _places(addresses, size):
    return addresses[:, None] + np.arange(size)


def _transfer(memory, places, data):
    """Stores `data`, if there is any, and returns what was there."""
    found = memory[places]
    if data is not None:
        memory[places] = data
    return found
