"""The tally of a few concepts: what their rows add up to, for each code of each column."""

from bisect import bisect_left
from collections.abc import Collection, Mapping, Sequence
from itertools import compress
from typing import NamedTuple

from roughsql.learn.axes import Axis
from roughsql.learn.binned import Binned, Concept
from roughsql.learn.criteria import Bin
from roughsql.sql import syntax as q
from roughsql.sql.syntax import Expr, Query, Relation

PAIR = 2**32
"""Two sums travel as one, `first * PAIR + second`, which saves a third of a tally's time."""


class Slot(NamedTuple):
    """A concept to tally, and the columns to add up in it."""

    concept: Concept
    sums: tuple[str, ...]
    """Two or more. The first two are at most `Binned.unit` for a row of evidence, so that they fit
    a PAIR. The second is above 0 for every row, so a code whose second sum is 0 has no rows."""


class Tally:
    """One slot's bins."""

    def __init__(self, codes: Sequence[int], sums: Sequence[Sequence[int]]) -> None:
        pairs, *others = sums
        others = [list(compress(other, pairs)) for other in others]
        self._codes = list(compress(codes, pairs))
        self._bins: list[Bin] = [divmod(pair, PAIR) for pair in pairs if pair]
        if others:
            self._bins = [(*two, *more) for two, *more in zip(self._bins, *others, strict=True)]

    def along(self, axis: Axis) -> tuple[list[int], list[Bin]]:
        """The codes of a column that the concept's rows have, and their bins."""
        own = axis.among(self._codes)
        return self._codes[own], self._bins[own]


def tally(
    binned: Binned,
    rows: Relation | Query,
    slots: Mapping[int, Sequence[Slot]],
    columns: Collection[int],
) -> dict[int, list[Tally]]:
    """For each run, the tally of each of its slots. `rows` have `id`, `r` and the slots' sums.

    A row carries its sums once for each slot, as 0 where it isn't in the concept. That is about
    three times as fast as repeating the row for each concept that it meets.

        carried: SELECT id, r, CASE WHEN r = 0 AND age > 40 THEN g … ELSE 0 END AS s0, … FROM rows
        SELECT r, code, SUM(s0), SUM(s1)… FROM carried JOIN cells USING (id) GROUP BY r, code
    """
    width = len(next(iter(slots.values()))[0].sums) - 1
    sums = {
        run: [
            q.case((binned.meets(slot.concept), part), default=0) if slot.concept else part
            for slot in own
            for part in _packed(slot.sums)
        ]
        for run, own in slots.items()
    }
    names = [f"s{place}" for place in range(max(map(len, sums.values())))]
    items = [q.named(_by_run(sums, place), name) for place, name in enumerate(names)]
    values = binned.values_of([slot.concept for own in slots.values() for slot in own])
    # Kept as a table, or the engine may put the CASEs off until it has a row for each cell.
    carried = binned.engine.materialize(
        q.select(
            [q.col("id", "t"), q.col("r"), *items], rows, values, where=q.col("r").isin(*slots)
        )
    )
    key = binned.keyed(q.col("r"))
    query = q.grouped([key], map(q.total, q.cols(names)), carried, binned.cells_of(columns))
    keys, *found = [*zip(*sorted(binned.engine.fetch(query)), strict=True)] or [()] * (
        len(names) + 1
    )
    binned.engine.drop(carried)

    tallies = {}
    for run, own in slots.items():
        start, end = (bisect_left(keys, r * binned.codes) for r in (run, run + 1))
        codes = [key - run * binned.codes for key in keys[start:end]]
        parts = [column[start:end] for column in found]
        tallies[run] = [Tally(codes, parts[at * width :][:width]) for at in range(len(own))]
    return tallies


def _by_run(choices: Mapping[int, Sequence[Expr]], place: int) -> Expr:
    """The expression at `place` in the list of the row's run, or 0 if it has none there."""
    own = [(run, listed[place]) for run, listed in choices.items() if place < len(listed)]
    return q.switch(q.col("r"), own, 0)


def _packed(sums: Sequence[str]) -> list[Expr]:
    first, second, *others = q.cols(sums)
    return [q.add([q.product([first, PAIR]), second]), *others]
