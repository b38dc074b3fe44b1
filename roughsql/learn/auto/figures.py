"""The rough set figures of columns that were chosen for how they do on new rows."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from sqlglot import exp

from roughsql.learn.census import Census, Merged
from roughsql.rough.granules.counts import Counts, count
from roughsql.rough.granules.prefixes import count_prefixes
from roughsql.rough.granules.rows import Rows, weight
from roughsql.rough.greedy.criteria import GAIN
from roughsql.rough.selection import Measures
from roughsql.sql import syntax as q
from roughsql.sql.syntax import Expr
from roughsql.table.coded import CodedTable
from roughsql.table.codings import Bins
from roughsql.table.concepts.condition import Condition
from roughsql.table.decision_table import DecisionTable, value, value_name


class RoughFigures(NamedTuple):
    kept: Measures
    """On all rows."""
    full: Measures
    steps: list[tuple[int, Measures]]
    """Like `full`, on the sample."""
    exact: bool


def figures_of(
    census: Census, coded: CodedTable, columns: Sequence[int], full: Counts
) -> RoughFigures:
    """`coded` is the sample, and `full` its counts under all columns. Where the table is longer,
    the `census` was taken `in_granules`."""
    sample, rows = census.sample, Rows.of(coded, columns)
    steps = count_prefixes(rows, columns)
    own = steps[-1] if steps else count(rows, [()])[0]
    goal, doubtful = GAIN.goal(full, None), set(columns).difference(coded.table.keep)
    exact = goal.met_by(own) and not any(
        map(goal.met_by, count(rows, [set(columns) - {column} for column in sorted(doubtful)]))
    )
    rows.drop()
    kept = Measures(own.positive, own.votes, own.granules if columns else 0)
    if sample.is_sampled:
        commonest = max(label.rows for label in sample.table.labels)
        kept = Measures(*census.further) if columns else Measures(0, commonest, 0)
        # A conflict in the sample is one in the table, so only enough has to be shown again.
        exact &= kept.positive == sample.table.rows or len(columns) == len(coded.table.columns)
    measures = [*zip(columns, map(Measures.of, steps), strict=True)]
    return RoughFigures(kept, Measures(full.positive, full.votes), measures, exact)


def in_granules(
    table: DecisionTable, coded: CodedTable, tests: Mapping[int, Sequence[Condition]]
) -> Merged:
    """All rows, merged so that one scan can count both these tests and the granules of their
    columns. The further columns add up to the fields of `Measures`.

    Granules keep the bins of the sample, `coded`. Numbers are merged between all the cuts that
    matter, and the top of each span stands for those in it.
    """
    keys, cells, granule = list[Expr](), list[Expr](), list[Expr]()
    for column, own in tests.items():
        coding, cell = coded.codings[column], value(column)
        if not isinstance(coding, Bins):
            for listed in (keys, cells, granule):
                listed.append(cell)
            continue
        ends = {end for test in own for end in (test.low, test.high) if end is not None}
        cuts, span = sorted({*coding.cuts, *ends}), q.col(f"span{column}")
        keys.append(q.named(_bin(cell, cuts), span.name))
        tops = map(q.lit, [*cuts, sys.float_info.max])
        cells.append(q.named(q.double(q.switch(span, enumerate(tops))), value_name(column)))
        granule.append(_bin(cell, coding.cuts))
    y, w, votes, first = q.cols(["y", "w", "votes", "first_in_granule"])
    rows = q.grouped([*keys, y], [weight("w")], table.select([*keys, y, w]))
    rows = q.select([*cells, y, w], rows)

    numbered = [q.named(key, f"g{place}") for place, key in enumerate(granule)]
    granule = q.cols(key.alias for key in numbered)
    rows = q.select([*map(value, tests), *numbered, y, w], rows)
    rows = q.select([q.star(), q.named(q.total_over(w, [*granule, y]), "of_label")], rows)
    of_granule = {
        "size": q.total_over(w, granule),
        "votes": q.over(q.maximum(q.col("of_label")), granule),
        "first_in_granule": q.over(exp.RowNumber(), granule, [y]),
    }
    rows = q.select([q.star(), *map(q.named, of_granule.values(), of_granule)], rows)
    parts = {
        "positive": q.case((q.col("size").eq(votes), w), default=0),
        "most": q.case((first.eq(1), votes), default=0),
        "granules": q.case((first.eq(1), 1), default=0),
    }
    items = [*map(value, tests), y, w, *map(q.named, parts.values(), parts)]
    return Merged(replace(table, relation=q.subquery(q.select(items, rows))), [*parts])


def _bin(cell: Expr, cuts: Sequence[float]) -> Expr:
    codes = [q.lit(code) for code in range(len(cuts) + 1)]
    return q.case((q.not_null(cell), q.bisect(cell, cuts, codes)))
