"""Checks columns that were found on a sample against every row, and repairs them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from roughsql.rough.granules.counts import Counts, count, count_boundary
from roughsql.rough.granules.layout import Layout
from roughsql.rough.granules.prefixes import with_exceptions
from roughsql.rough.granules.rows import Rows, packed
from roughsql.rough.greedy.criteria import Criterion
from roughsql.rough.greedy.forward import forward
from roughsql.rough.greedy.search import announcer
from roughsql.sql import syntax as q
from roughsql.table.coded import CodedTable


class Forward(NamedTuple):
    """The columns of a forward search, before any is removed."""

    order: list[int]
    rows: Rows
    """Every row of the table, with at least the columns of `order`."""
    full: Counts
    """The positive rows and votes of all columns."""


def verify(
    coded: CodedTable,
    guess: Sequence[int],
    criterion: Criterion,
    slack: int | None,
    merge: bool = True,
) -> Forward:
    """If `guess` falls short of the goal, go on searching in the granules that are still mixed.

    `slack` is the votes that may be lost, if any may. `merge` is that of `Rows.of`.
    """
    table = coded.table
    table.engine.progress.stage(f"Checking {len(guess)} columns on all {table.rows:,} rows")
    rows = with_exceptions(Rows.of(coded, guess, merge), guess)
    mixed = rows.derive(rows.mixed({0: guess}))
    if not mixed.size:
        return Forward(list(guess), rows, Counts().with_pure(table.rows))
    # `guess` comes first, so its granules have the same keys in both layouts.
    layout = Layout(coded.sizes([*guess, *(c for c in table.columns if c not in guess)]))
    granules = table.engine.take_over(mixed.engine, mixed.relation)
    in_mixed = rows.within(granules, {0: guess}, packed(coded, layout))
    if slack is not None:
        # Under a tolerance most rows stay mixed, so it pays to find out first if the guess will do.
        lazy = Rows(table.engine, q.subquery(in_mixed), layout, rows.labels, table.rows)
        full = count_boundary(lazy, table.columns, table.rows)
        if criterion.goal(full, slack).met_by(count(rows, [guess])[0]):
            return Forward(list(guess), rows, full)
    boundary = Rows.held(coded, layout, in_mixed)
    [search] = forward(
        boundary,
        replace(criterion, looks_at_pairs=False),
        guess,
        slack=None if slack is None else lambda _: slack,
        review=announcer(table.engine.progress),
    )
    boundary.drop()
    if len(search.order) > len(guess):
        rows.drop()
        rows = with_exceptions(Rows.of(coded, search.order, merge), search.order, like=rows)
    return Forward(search.order, rows, search.full.with_pure(table.rows - search.full.rows))
