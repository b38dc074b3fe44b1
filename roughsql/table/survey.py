"""Sample first: a decision table whose columns are judged on a sample, and that sample.

The source is scanned twice, to count the labels and to draw the rows, and once more for --weight.
Which rows are drawn depends only on what they hold, so not on their order or their engine.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sqlglot import exp

from roughsql.options import Preparing
from roughsql.queries import syntax as q
from roughsql.queries.syntax import Expr, Query
from roughsql.sources.fields import Kind, Source
from roughsql.table.copies import MOST_COPIES, distinct_rows, weights_of
from roughsql.table.decision_table import GROUP, TIME, DecisionTable, value, value_name
from roughsql.table.draft import Draft, read_as, unmeasured_conditions
from roughsql.table.hashing import chance, hash_cells
from roughsql.table.labels import Stratum
from roughsql.table.profile import cell
from roughsql.table.roles import Roles, assign_roles

FILTER_FROM = 10
"""A table with at least this many times the wanted rows is filtered, if its hash allows.
Grouping a smaller one costs little."""
MOST_CLUMPING = 2.0
"""A filter takes all rows of one hash or none. Beyond this many, it would halve the sample's
worth, or miss a large set of equal rows."""
FILTERED_CELLS = 32
"""The most columns that the filter reads. So many flags can tell four billion rows apart."""


@dataclass(frozen=True)
class Survey:
    table: DecisionTable
    """All rows, in the source's engine. Its labels are counted exactly."""
    sample: DecisionTable
    """The same attributes. Each label has its own sampling rate: its rows here over its rows in
    `table`."""


def survey(source: Source, preparing: Preparing, rows: int | None, seed: int = 0) -> Survey:
    """`sample` has about `rows` rows, and all if there are no more or `rows` is None."""
    source.engine.progress.stage("Counting the labels")
    roles = assign_roles(source, preparing)
    draft = Draft.of(source, roles, None if rows is None else filter_hash(roles, seed))

    source.engine.progress.stage("Drawing a sample")
    held = source.engine.hold(_drawn(draft.table, draft.outcome.strata, rows, seed))
    drawn = draft.table.recounted(held.relation, held.engine)

    source.engine.progress.stage("Measuring the columns")
    table = draft.judged_on(drawn)
    return Survey(table, _as_judged(drawn, table))


def filter_hash(roles: Roles, seed: int) -> Expr | None:
    """A hash of a source's row that is cheap enough for every row, since it reads no text."""
    fields = {field.name: field for field in roles.conditions}
    ordered = [a for a in unmeasured_conditions(roles) if a.kind is not Kind.NOMINAL]
    cells = [(cell(fields[a.name], a.kind), a.kind) for a in ordered[:FILTERED_CELLS]]
    return hash_cells(cells, seed) if cells else None


def sampling_rates(sizes: Sequence[int], wanted: int) -> list[float]:
    """Each label gets an even share of the sample. What a rare one leaves goes to the others."""
    share, left = 0.0, wanted
    for place, size in enumerate(sorted(sizes)):
        share = left / (len(sizes) - place)
        if size > share:
            break
        left -= size
    return [min(1.0, share / size) for size in sizes]


def _drawn(table: DecisionTable, strata: Sequence[Stratum], wanted: int | None, seed: int) -> Query:
    """The sample, with the columns of `table.relation`."""
    sizes = [stratum.copies for stratum in strata]
    if wanted is None or sum(sizes) <= wanted:
        return q.select([q.star()], table.relation)
    rates = sampling_rates(sizes, wanted)
    rate = _of_label(rates)
    thinned = (stratum for stratum, share in zip(strata, rates, strict=True) if share < 1)
    if sum(sizes) >= FILTER_FROM * wanted and all(s.clumping <= MOST_CLUMPING for s in thinned):
        return _filtered(table, rate, seed)
    return _grouped_and_thinned(table, rate, seed)


def _filtered(table: DecisionTable, rate: Expr, seed: int) -> Query:
    """SELECT v0, …, y, w FROM (SELECT *, hash(ordered columns, y) AS h …) WHERE chance(h) < rate"""
    ordered = [
        (value(c), a.kind) for c, a in enumerate(table.attributes) if a.kind is not Kind.NOMINAL
    ]
    h = hash_cells([*ordered[:FILTERED_CELLS], (q.col("y"), Kind.NUMBER)], seed)
    hashed = q.select([q.star(), q.named(h, "h")], table.relation)
    columns = [*map(value, table.columns), *q.cols(["y", "w", *table.carried])]
    return q.select(columns, hashed, where=chance(q.col("h"), seed) < rate)


def _grouped_and_thinned(table: DecisionTable, rate: Expr, seed: int) -> Query:
    """Count equal rows, and take their share of each count, rounded up or down by chance.

    A few equal rows may be copies, and are taken or left together, so that they still look so.
    """
    cells = [(q.col("y"), Kind.NUMBER)]
    cells += [(q.col(name), a.kind) for name, a in ((GROUP, table.group), (TIME, table.time)) if a]
    cells += [(q.col("row_weight"), Kind.NUMBER)] * table.fractional
    cells += [(value(column), a.kind) for column, a in enumerate(table.attributes)]
    hashed = q.select([q.star(), q.named(hash_cells(cells, seed), "h")], distinct_rows(table))

    n, luck = q.col("n"), chance(q.col("h"), seed)
    share = q.bigint(exp.Floor(this=n * rate + luck))
    taken = q.case((n > MOST_COPIES, share), (luck < rate, n), default=0)
    counted = q.select([q.star(), q.named(taken, "taken")], hashed)
    return q.select(weights_of(table, q.col("taken")), counted, where=q.col("taken") > 0)


def _of_label(rates: Sequence[float]) -> Expr:
    if len(set(rates)) == 1:
        return q.lit(rates[0])
    return q.bisect(q.col("y"), range(len(rates) - 1), [q.lit(rate) for rate in rates])


def _as_judged(drawn: DecisionTable, table: DecisionTable) -> DecisionTable:
    """The drawn rows, with the columns of the judged `table`."""
    place = {attribute.name: column for column, attribute in enumerate(drawn.attributes)}
    items = [
        q.named(read_as(drawn, place[a.name], a), value_name(column))
        for column, a in enumerate(table.attributes)
    ]
    items += q.cols(["y", "w", *drawn.carried])
    if table.group and not drawn.group:
        items.append(q.named(read_as(drawn, place[table.group.name], table.group), GROUP))
    relation = drawn.relation
    if [(a.name, a.kind) for a in drawn.attributes] != [(a.name, a.kind) for a in table.attributes]:
        relation = drawn.engine.materialize(q.select(items, drawn.relation))
        drawn.engine.drop(drawn.relation)
    return replace(
        table,
        engine=drawn.engine,
        relation=relation,
        labels=drawn.labels,
        total=drawn.total,
        estimated=False,
    )
