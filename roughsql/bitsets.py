"""Sets of small numbers, such as columns or rows, as the bits of an integer."""

from collections.abc import Iterable


def mask_of(columns: Iterable[int]) -> int:
    return sum(1 << column for column in set(columns))


def members(mask: int) -> tuple[int, ...]:
    found = []
    while mask:
        found.append(highest := mask.bit_length() - 1)
        mask ^= 1 << highest
    return tuple(reversed(found))
