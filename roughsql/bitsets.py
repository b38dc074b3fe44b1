"""Sets of small numbers, such as columns or rows, as the bits of an integer."""

from collections.abc import Callable, Iterable, Sequence


def mask_of(columns: Iterable[int]) -> int:
    return sum(1 << column for column in set(columns))


def members(mask: int) -> tuple[int, ...]:
    found = []
    while mask:
        found.append(highest := mask.bit_length() - 1)
        mask ^= 1 << highest
    return tuple(reversed(found))


def as_bits(flags: Iterable[object]) -> int:
    """The first flag has the highest bit."""
    return int("".join("1" if flag else "0" for flag in flags) or "0", 2)


def bit_planes(numbers: Sequence[int]) -> list[int]:
    """For each bit, from the lowest, the members whose number has it, as in `as_bits`."""
    bits = range(max(numbers, default=0).bit_length())
    return [as_bits(number >> bit & 1 for number in numbers) for bit in bits]


def weigher(weights: Sequence[int]) -> Callable[[int], int]:
    """A fast function from a set to its weight. The first weight is that of the highest bit."""
    planes = list(enumerate(bit_planes([weight - 1 for weight in weights])))

    def weigh(mask: int) -> int:
        total = mask.bit_count()
        for bit, plane in planes:
            total += (mask & plane).bit_count() << bit
        return total

    return weigh if planes else int.bit_count
