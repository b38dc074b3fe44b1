"""Packs a row's codes side by side into a few BIGINT words.

The granule of a row under any set of columns is then `word & mask`: exact, unlike a hash, and the
same short expression for every set, so one statement can take many sets from a table of masks.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from roughsql.sql import syntax as q
from roughsql.sql.syntax import Expr

WORD_BITS = 62
"""No word is negative, and the sum of two can't overflow."""


class Place(NamedTuple):
    word: int
    shift: int
    bits: int

    @property
    def mask(self) -> int:
        return ((1 << self.bits) - 1) << self.shift


def places(widths: Mapping[int, int]) -> dict[int, Place]:
    """Fields of these widths, in order. None straddles two words."""
    found, word, used = {}, 0, 0
    for column, bits in widths.items():
        if used + bits > WORD_BITS:
            word, used = word + 1, 0
        found[column] = Place(word, used, bits)
        used += bits
    return found


class Layout:
    """Two layouts that start with the same columns keep those in the same places."""

    def __init__(self, sizes: Mapping[int, int]) -> None:
        self.sizes = dict(sizes)
        self.places = places({column: (size - 1).bit_length() for column, size in sizes.items()})
        words = 1 + max((place.word for place in self.places.values()), default=0)
        self.words = [f"k{word}" for word in range(words)]

    def masks(self, columns: Iterable[int]) -> dict[int, int]:
        """The bits of these columns, for each word that has any."""
        masks: dict[int, int] = {}
        for column in columns:
            place = self.places[column]
            masks[place.word] = masks.get(place.word, 0) | place.mask
        return dict(sorted(masks.items()))

    def pack(self, codes: Mapping[int, Expr]) -> list[Expr]:
        """The words, named, from each column's code."""
        terms: list[list[Expr]] = [[] for _ in self.words]
        for column, place in self.places.items():
            code = codes[column]
            terms[place.word].append(code * (1 << place.shift) if place.shift else code)
        return [
            q.named(q.bigint(q.add(t)), name) for name, t in zip(self.words, terms, strict=True)
        ]

    def repack(self, columns: Iterable[int]) -> tuple["Layout", list[Expr]]:
        """The layout of these columns alone, and its words. Fields that move alike move at once."""
        new = Layout({column: self.sizes[column] for column in columns})
        moves: dict[tuple[int, int, int], int] = defaultdict(int)
        for column, place in new.places.items():
            old = self.places[column]
            moves[old.word, place.word, place.shift - old.shift] |= old.mask
        terms: list[list[Expr]] = [[] for _ in new.words]
        for (source, target, up), mask in moves.items():
            bits = q.bit_and(q.col(self.words[source]), mask)
            terms[target].append(q.shift_left(bits, up) if up > 0 else q.shift_right(bits, -up))
        words = zip(new.words, terms, strict=True)
        return new, [q.named(q.bigint(q.bit_or(fields)), name) for name, fields in words]

    def code(self, column: int) -> Expr:
        """A column's code, from the words."""
        word, shift, bits = self.places[column]
        return q.bit_and(q.shift_right(q.col(self.words[word]), shift), (1 << bits) - 1)

    def capacity(self, columns: Iterable[int]) -> int:
        """The most granules that these columns can form."""
        return math.prod(self.sizes[column] for column in columns)
