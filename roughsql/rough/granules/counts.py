"""Granules, positive rows, votes and entropy, for many sets of columns in one statement."""

from collections.abc import Collection, Mapping, Sequence

from sqlglot import exp

from roughsql.rough.granules.rows import Rows, weight
from roughsql.rough.relation import Counts
from roughsql.sql import syntax as q
from roughsql.sql.syntax import Expr, Query
from roughsql.table.scans import batches

# These change only the speed.
GROUPS_A_STATEMENT = 4_000_000
"""Work is split so that one statement builds about this many groups at most: a few hundred MB."""
WORTH_NARROWING = 400_000
"""Rows times sets from which it pays to make a smaller table first."""


def count(rows: Rows, sets: Sequence[Collection[int]]) -> list[Counts]:
    """The counts of each set, on rows that hold one run.

    On many rows, related sets share work. Columns that no set uses are merged away, and a row that
    is alone under the columns common to all the sets is counted once and left out.
    """
    if not sets or rows.size * (len(sets) + 1) < WORTH_NARROWING:
        return count_runs(rows, {0: sets})[0]
    used = sorted(set().union(*sets))
    common = {0: set(used).intersection(*sets)}
    narrowed, lone_granules, lone_rows = rows, 0, 0
    if rows.layout.capacity(used) * rows.labels < rows.size // 2:
        narrowed = rows.project(used)
    elif rows.layout.capacity(common[0]) > rows.size:
        shared = q.grouped(rows.named_keys(common), [], rows.relation, having=q.count() > 1)
        narrowed = rows.derive(rows.within(shared, common, rows.relation))
        lone_granules, lone_rows = rows.size - narrowed.size, rows.weight - narrowed.weight
    if len(sets) < 3:
        found = count_runs(narrowed, {0: sets})[0]
    else:
        found = count(narrowed, sets[: len(sets) // 2]) + count(narrowed, sets[len(sets) // 2 :])
    if narrowed is not rows:
        narrowed.drop()
    return [counts.with_pure(lone_rows, lone_granules) for counts in found]


def count_boundary(rows: Rows, columns: Collection[int], weight: int) -> Counts:
    """The counts of one run that weighs `weight`, but with only its mixed granules and cells.

    Where few granules are mixed, finding those is cheaper than counting all.
    """
    boundary = rows.boundary({0: columns})
    [counts] = count_runs(boundary, {0: [columns]})[0]
    boundary.drop()
    return counts.with_pure(weight - counts.rows)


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
        counted = {s: Counts(*rest) for s, *rest in rows.engine.fetch(_counts_query(rows, batch))}
        for s, (run, _) in enumerate(batch):
            found[run].append(counted.get(s, Counts()))
    return found


def _counts_query(rows: Rows, sets: Sequence[tuple[int, Collection[int]]]) -> Query:
    """(k0…, y, w) → cells → granules → (s, *Counts), for each set that has rows."""
    each_set, keys = mask_table(rows, sets)
    cells = q.grouped([q.col("s"), *keys, q.col("y")], [weight("n")], rows.relation, each_set)
    granule = q.cols(["s", *(key.alias for key in keys)])
    granules = q.grouped(granule, [*granule_totals(), q.named(q.count(), "cells")], cells)
    n, cell_count, votes, entropy = q.cols(["n", "cells", "votes", "entropy"])
    totals = [q.total(n), q.count(), *map(q.total, [cell_count, pure_rows(), votes])]
    return q.grouped([q.col("s")], [*totals, exp.Sum(this=entropy)], granules)


def mask_table(
    rows: Rows, sets: Sequence[tuple[int, Collection[int]]], **extra: Sequence[int]
) -> tuple[exp.Join, list[Expr]]:
    """A join that repeats each row for each set of its run, numbered `s`, and its keys g0…."""
    masks = [rows.layout.masks(columns) for _, columns in sets]
    words = sorted({word for mask in masks for word in mask})
    columns = {f"m{word}": [mask.get(word, 0) for mask in masks] for word in words}
    if rows.runs > 1:
        columns["run"] = [run for run, _ in sets]
    table = rows.engine.constants(s=range(len(sets)), **columns, **extra)
    keys = [q.named(q.bit_and(q.col(f"k{n}"), q.col(f"m{n}")), f"g{n}") for n in words]
    return q.join(table, "m", rows.run.eq(q.col("run")) if rows.runs > 1 else None), keys


def granule_totals() -> list[Expr]:
    """Aggregates from a granule's cells (n) to its (n, votes, entropy)."""
    n = q.col("n", "t")
    entropy = _xlnx(exp.Sum(this=n)) - exp.Sum(this=_xlnx(n))
    return [q.named(q.total(n), "n"), q.named(q.maximum(n), "votes"), q.named(entropy, "entropy")]


def pure_rows() -> Expr:
    """From `granule_totals`: the granule's rows if it is pure, and else 0."""
    return q.case((q.col("votes").eq(q.col("n")), q.col("n")), default=0)


def _xlnx(n: Expr) -> Expr:
    return q.double(n) * exp.Ln(this=q.double(n))
