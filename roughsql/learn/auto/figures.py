"""The rough set figures of columns that were chosen for how they do on new rows."""

from collections.abc import Sequence
from typing import NamedTuple

from roughsql.learn.sample import Sample
from roughsql.rough.granules.counts import Counts, count
from roughsql.rough.granules.prefixes import count_prefixes
from roughsql.rough.granules.rows import Rows, weight
from roughsql.rough.greedy.criteria import GAIN
from roughsql.rough.selection import Measures
from roughsql.sql import syntax as q
from roughsql.sql.syntax import Expr
from roughsql.table.coded import CodedTable
from roughsql.table.codings import Bins
from roughsql.table.decision_table import value


class RoughFigures(NamedTuple):
    kept: Measures
    """On all rows."""
    full: Measures
    steps: list[tuple[int, Measures]]
    """Like `full`, on the sample."""
    exact: bool


def figures_of(
    sample: Sample, coded: CodedTable, columns: Sequence[int], full: Counts
) -> RoughFigures:
    """`coded` is the sample, and `full` its counts under all columns."""
    rows = Rows.of(coded, columns)
    steps = count_prefixes(rows, columns)
    own = steps[-1] if steps else count(rows, [()])[0]
    goal, doubtful = GAIN.goal(full, None), set(columns).difference(coded.table.keep)
    exact = goal.met_by(own) and not any(
        map(goal.met_by, count(rows, [set(columns) - {column} for column in sorted(doubtful)]))
    )
    rows.drop()
    kept = Measures(own.positive, own.votes, own.granules if columns else 0)
    if sample.is_sampled:
        kept = _on_all_rows(sample, coded, columns)
        # A conflict in the sample is one in the table, so only enough has to be shown again.
        exact &= kept.positive == sample.table.rows or len(columns) == len(coded.table.columns)
    measures = [*zip(columns, map(Measures.of, steps), strict=True)]
    return RoughFigures(kept, Measures(full.positive, full.votes), measures, exact)


def _on_all_rows(sample: Sample, coded: CodedTable, columns: Sequence[int]) -> Measures:
    """One scan: rows → cells → granules → totals. Numbers keep the bins of the sample."""
    table = sample.table
    if not columns:
        return Measures(0, max(label.rows for label in table.labels), 0)

    def key(column: int) -> Expr:
        coding, cell = coded.codings[column], value(column)
        if not isinstance(coding, Bins):
            return cell
        codes = [q.lit(code) for code in range(coding.count)]
        return q.case((q.not_null(cell), q.bisect(cell, coding.cuts, codes)))

    items = [*(q.named(key(column), f"g{column}") for column in columns), *q.cols(["y", "w"])]
    keys, n = q.cols(f"g{column}" for column in columns), q.col("n")
    cells = q.grouped([*keys, q.col("y")], [weight("n")], q.select(items, table.select(items)))
    sizes = [q.named(q.total(n), "size"), q.named(q.maximum(n), "votes")]
    size, votes = q.cols(["size", "votes"])
    totals = [q.total(q.case((size.eq(votes), size), default=0)), q.total(votes), q.count()]
    return Measures(*table.engine.fetch(q.select(totals, q.grouped(keys, sizes, cells)))[0])
