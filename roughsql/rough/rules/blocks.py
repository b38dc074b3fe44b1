"""Sets of rows as the bits of an integer, and each condition's *block*: the rows that meet it."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from roughsql.bitsets import as_bits, bit_planes, weigher
from roughsql.rough.relations.matching import ANY

BLOCKS_KEPT = 8192
"""Speed only: 100 MB at most."""


class Test(NamedTuple):
    """A condition on a column's code. The order of the fields breaks the last ties."""

    column: int
    code: int
    sign: int = 0
    """+1 for "at least this code", −1 for "at most", and 0 for "equal"."""


class Blocks:
    """A column is one set of rows for each bit of its codes, so any block takes a few steps.

    A do-not-care value is in every block of its column, and a lost one in none.
    """

    def __init__(
        self, columns: Sequence[Sequence[int]], values: Sequence[int], weights: Sequence[int]
    ) -> None:
        """`values` is how many of each column's codes have an order. Later ones have none."""
        self.rows, self.every, self.values = len(weights), (1 << len(weights)) - 1, values
        self._planes = [bit_planes([max(code, 0) for code in codes]) for codes in columns]
        self._known = [as_bits(code >= 0 for code in codes) for codes in columns]
        self.any_value = [as_bits(code == ANY for code in codes) for codes in columns]
        self._ordered = [
            as_bits(0 <= code < count for code in codes)
            for codes, count in zip(columns, values, strict=True)
        ]
        self.weight = weigher(weights)
        self.block = lru_cache(BLOCKS_KEPT)(self._block)
        self.size = lru_cache(BLOCKS_KEPT)(lambda test: self.weight(self.block(test)))

    def meeting(self, tests: Iterable[Test]) -> int:
        rows = self.every
        for test in tests:
            rows &= self.block(test)
        return rows

    def loosest(self, rows: int, column: int, sign: int, skip: int = 0) -> int | None:
        """The least code among the rows' values, or with the sign −1 the greatest.

        With `skip`, that of the rows after so many, or of the last.
        """
        if not (rows := rows & self._ordered[column]):
            return None
        code = 0
        for plane in reversed(self._planes[column]):
            ones = rows & plane
            first, rest = (ones, rows ^ ones) if sign < 0 else (rows ^ ones, ones)
            count = first.bit_count() if skip else bool(first)
            is_first = skip < count or not rest
            rows, skip = (first, skip) if is_first else (rest, skip - count)
            code = 2 * code + (is_first == (sign < 0))
        return code

    def _block(self, test: Test) -> int:
        column, code, sign = test
        planes, above = self._planes[column], 0
        equal = among = self._ordered[column] if sign else self._known[column]
        if code >> len(planes):
            equal = 0
        for bit in reversed(range(len(planes))):
            ones = equal & planes[bit]
            above, equal = (above, ones) if code >> bit & 1 else (above | ones, equal ^ ones)
        return self.any_value[column] | {0: equal, 1: above | equal, -1: among ^ above}[sign]
