"""A set of bytes, held as an integer with one bit for each. Ranges are half-open."""

from functools import cache

# No LDS is this large, so a larger alignment can be met only at address 0 as well.
_MOST_ALIGN = 1 << 20


def byte_range(address: int, size: int) -> int:
    return ((1 << size) - 1) << address


@cache
def _multiples(align: int, length: int) -> int:
    return ((1 << length) - 1) // ((1 << align) - 1) if align < length else 1


def lowest_fit(taken: int, size: int, align: int) -> int:
    """The lowest multiple of `align` with `size` free bytes from it."""
    align = min(align, _MOST_ALIGN)
    top = taken.bit_length()
    above = -(-top // align) * align
    if top - taken.bit_count() < size:
        return above
    starts, run = taken ^ ((1 << (top + size)) - 1), 1
    while run < size:
        step = run if 2 * run < size else size - run
        starts &= starts >> step
        run += step
    starts &= _multiples(align, 1 << top.bit_length())
    return (starts ^ (starts - 1)).bit_length() - 1 if starts else above
