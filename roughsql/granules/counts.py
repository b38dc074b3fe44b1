"""Granules, positive rows, votes and entropy, for many sets of columns in one statement."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from sqlglot import exp

from roughsql.granules.rows import Rows, weight
from roughsql.queries import syntax as q
from roughsql.queries.syntax import Expr, Query, Relation
from roughsql.table.scans import batches

GROUPS_A_STATEMENT = 4_000_000
"""Work is split so that one statement builds about this many groups at most."""
WORTH_NARROWING = 1_500_000
"""Rows times sets from which it pays to make a smaller table first."""


@dataclass(frozen=True)
class Counts:
    rows: int = 0
    granules: int = 0
    cells: int = 0
    """Granules of the columns together with the decision."""
    positive: int = 0
    """Rows in granules that have one label."""
    votes: int = 0
    """Rows that carry their granule's commonest label."""
    entropy: float = 0.0
    """The rows times the decision's conditional entropy, in nats."""

    def with_lone(self, granules: int, rows: int) -> "Counts":
        """These counts, and further granules that are all pure."""
        return Counts(
            self.rows + rows,
            self.granules + granules,
            self.cells + granules,
            self.positive + rows,
            self.votes + rows,
            self.entropy,
        )


def count(rows: Rows, sets: Sequence[Collection[int]]) -> list[Counts]:
    """The counts of each set, on rows that hold one run.

    On many rows, related sets share work. Columns that no set uses are merged away, and a row that
    is alone under the columns common to all the sets is counted once and left out.
    """
    if len(sets) < 3 or rows.size * len(sets) < WORTH_NARROWING:
        return count_runs(rows, {0: sets})[0]
    used = sorted(set().union(*sets))
    common = set(used).intersection(*sets)
    narrowed, lone_granules, lone_rows = rows, 0, 0
    if rows.layout.capacity(used) * rows.labels < rows.size // 2:
        narrowed = rows.project(used)
    elif rows.layout.capacity(common) > rows.size:
        narrowed = _crowded(rows, common)
        lone_granules, lone_rows = rows.size - narrowed.size, rows.weight - narrowed.weight
    half = len(sets) // 2
    found = count(narrowed, sets[:half]) + count(narrowed, sets[half:])
    if narrowed is not rows:
        narrowed.drop()
    return [counts.with_lone(lone_granules, lone_rows) for counts in found]


def count_conflicts(rows: Rows, weight: int) -> Counts:
    """The positive rows and votes of all columns, for one run whose rows weigh `weight`.

    Few granules are mixed by then, and finding those is cheaper than counting all.
    """
    conflicts = rows.boundary({0: rows.columns})
    [counts] = count(conflicts, [rows.columns])
    conflicts.drop()
    return counts.with_lone(0, weight - counts.rows)


def count_runs(
    rows: Rows, sets: Mapping[int, Sequence[Collection[int]]]
) -> dict[int, list[Counts]]:
    """The counts of each of a run's own sets."""
    asked = [(run, columns) for run, some in sets.items() for columns in some]
    groups = max(
        (min(rows.size // rows.runs, rows.layout.capacity(c) * rows.labels) for _, c in asked),
        default=0,
    )
    found: dict[int, list[Counts]] = {run: [] for run in sets}
    for batch in batches(asked, max(1, GROUPS_A_STATEMENT // max(groups, 1))):
        counted = {s: Counts(*rest) for s, *rest in rows.engine.fetch(counts_query(rows, batch))}
        for s, (run, _) in enumerate(batch):
            found[run].append(counted.get(s, Counts()))
    return found


def counts_query(rows: Rows, sets: Sequence[tuple[int, Collection[int]]]) -> Query:
    masks, keys = mask_table(rows, sets)
    names = ["s", *(key.alias for key in keys)]
    cells = q.grouped([q.col("s"), *keys, q.col("y")], [weight("n")], rows.relation, masks)
    granules = q.grouped(q.cols(names), [*granule_totals(), q.named(q.count(), "cells")], cells)
    n, top = q.col("n"), q.col("top")
    totals = [q.total(n), q.count(), q.total(q.col("cells")), q.total(pure_rows()), q.total(top)]
    return q.grouped([q.col("s")], [*totals, exp.Sum(this=q.col("h"))], granules)


def mask_table(
    rows: Rows, sets: Sequence[tuple[int, Collection[int]]], **extra: Sequence[int]
) -> tuple[exp.Join, list[Expr]]:
    """A join that repeats each row for each set `s` of its run, and the granule's keys there."""
    masks = [rows.layout.masks(columns) for _, columns in sets]
    words = sorted({word for mask in masks for word in mask})
    columns = {f"m{word}": [mask.get(word, 0) for mask in masks] for word in words}
    if rows.runs > 1:
        columns["run"] = [run for run, _ in sets]
    table: Relation = rows.engine.constants(s=range(len(sets)), **columns, **extra)
    keys = [
        q.named(q.bit_and(q.col(rows.layout.words[word]), q.col(f"m{word}")), f"g{word}")
        for word in words
    ]
    return q.join(table, "m", rows.run.eq(q.col("run")) if rows.runs > 1 else None), keys


def granule_totals() -> list[Expr]:
    """From each label's count `n`: a granule's rows `n`, votes `top` and entropy `h`."""
    n = q.col("n", "t")
    entropy = _xlnx(exp.Sum(this=n)) - exp.Sum(this=_xlnx(n))
    return [q.named(q.total(n), "n"), q.named(q.maximum(n), "top"), q.named(entropy, "h")]


def pure_rows() -> Expr:
    return q.case((q.col("top").eq(q.col("n")), q.col("n")), default=0)


def _xlnx(n: Expr) -> Expr:
    return q.double(n) * exp.Ln(this=q.double(n))


def _crowded(rows: Rows, columns: Collection[int]) -> Rows:
    sets = {0: columns}
    shared = q.grouped(rows.named_keys(sets), [], rows.relation, having=q.count() > 1)
    return rows.derive(rows.within(shared, sets, rows.relation))
