"""Sample first: a decision table whose columns are judged on a sample, and that sample.

The source is scanned twice, to count the labels and to draw the rows, and once more for --weight.
Which rows are drawn depends only on what they hold, so not on their order or their engine.
"""

import random
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from sqlglot import exp

from roughsql.errors import InputError
from roughsql.io.sources.fields import Field, Kind, Source
from roughsql.options import Preparing
from roughsql.sql import syntax as q
from roughsql.sql.syntax import Expr, Query
from roughsql.table.cases import find_cases, grouped_by
from roughsql.table.decision_table import GROUP, TIME, DecisionTable, value, value_name
from roughsql.table.draft import Draft, read_as
from roughsql.table.hashing import PRIME, chance, hash_cells
from roughsql.table.identifier_clues import Clue, name_clue
from roughsql.table.identifiers import is_category
from roughsql.table.patterns import ROW_WEIGHT, as_table_row, distinct_rows
from roughsql.table.profile import cell, is_integer
from roughsql.table.roles import Roles, assign_roles

USUAL_ROWS, MOST_ROWS = 20_000, 90_000
"""A sample has between these. The second stays below the rows that may leave a warehouse."""
MOST_CELLS, FEWEST_ROWS = 4_000_000, 2000
"""A very wide table gets fewer rows, so that its cells fit in memory."""
FILTER_FROM = 10
"""A table with at least this many times the wanted rows is filtered, if its hash allows.
Grouping a smaller one costs little."""
MOST_CLUMPING = 1.3
"""A filter takes all rows of one hash or none, which is fair only where hardly two share one.
This is 1, and three times the error with which it is measured."""
MOST_KEYS = 3
"""So many columns with names like `order_id` are hashed too. One of them often names the row."""
FILTER_BITS, FINE_BITS, COARSE_BITS = 48, 8, 2
"""The filter reads columns until they promise FILTER_BITS, well over what a billion rows need. A
column with fractions or times of day is trusted for FINE_BITS, and any other for COARSE_BITS."""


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
    row_hash = None if rows is None else filter_hash(roles, seed)
    draft = Draft.of(source, roles, row_hash)

    source.engine.progress.stage("Drawing a sample")
    held = source.engine.hold(_drawn(draft, row_hash, rows, seed))
    if not held.size:
        raise InputError(f"--sample {rows} drew no rows. Ask for more, or leave it out.")
    drawn = draft.table.recounted(held.relation, held.engine)

    source.engine.progress.stage("Measuring the columns")
    table = draft.judged_on(drawn)
    return _with_cases(Survey(table, _as_judged(drawn, table)), roles.named)


def _with_cases(found: Survey, named: Collection[str]) -> Survey:
    """Groups the sample by any cases that it has. A key that is only a case's name is set aside."""
    if found.table.group or not (cases := find_cases(found.sample, found.table.rows)):
        return found
    table, sample = found.table, found.sample
    found = Survey(table, replace(sample, parted=cases.key))
    if table.time or not cases.share_an_outcome:
        return found
    first = table.attributes[cases.key[0]]
    is_text = first.kind is Kind.NOMINAL
    is_name = len(cases.key) == 1 and bool(is_text or name_clue(first.name, text=False))
    if is_name and is_text and (first.name in named or is_category(cases.count, table.rows)):
        return found
    sample = grouped_by(sample, cases.key)
    if is_name and first.name not in named:
        others = [column for column in table.columns if column != cases.key[0]]
        set_aside = {**table.set_aside, first.name: "identifier"}
        table, sample = (replace(x.only(others), set_aside=set_aside) for x in (table, sample))
    return Survey(table, replace(sample, shared=tuple(found.table.names(cases.key + cases.shared))))


def thinned(table: DecisionTable, rows: int) -> DecisionTable:
    """A sample of about so many rows, from a table of labels whose columns were judged before."""
    if table.rows <= rows:
        return table
    rate = _of_label(sampling_rates([max(label.rows, 1) for label in table.labels], rows))
    return table.recounted(table.engine.materialize(_grouped_and_thinned(table, rate, seed=0)))


def telling_fields(roles: Roles) -> list[Field]:
    """A few columns, sorted by name, that are cheap to hash and likely to tell the rows apart.

    They are chosen before any row is read. Hashing text is slow, so it gets in only as a key.
    """
    fields = sorted(roles.conditions, key=lambda field: field.name)
    random.Random(0).shuffle(fields)  # Neighbours by name tend to be missing or 0 together.

    def is_text(field: Field) -> bool:
        return roles.kind(field) is Kind.NOMINAL

    def bits(field: Field) -> int:
        whole = is_integer(field) or field.form.whole or field.kind is Kind.DATE
        return COARSE_BITS if whole else FINE_BITS

    clues = [(field, name_clue(field.name, text=is_text(field))) for field in fields]
    keys = [field for field, clue in clues if clue and clue is not Clue.WEAK]
    chosen = {field.name: field for field in sorted(keys, key=is_text)[:MOST_KEYS]}
    promised = 0
    for field in sorted((f for f in fields if not is_text(f)), key=bits, reverse=True):
        if promised < FILTER_BITS:
            chosen[field.name] = field
            promised += bits(field)
    return [chosen[name] for name in sorted(chosen)]


def sample_rows(source: Source, cells: int) -> int:
    """The rows that make about so many cells, within limits that suit any width."""
    columns = len(source.fields)
    usual = min(USUAL_ROWS, max(MOST_CELLS // columns, FEWEST_ROWS))
    return min(max(cells // columns, usual), MOST_ROWS) // 1000 * 1000


def filter_hash(roles: Roles, seed: int) -> Expr | None:
    """The hash of the `telling_fields` in a row of the source."""

    def hashed(field: Field, kind: Kind) -> tuple[Expr, Kind]:
        is_float = kind is Kind.NUMBER and field.type.is_type(exp.DType.DOUBLE)
        return field.raw if is_float else cell(field, kind), kind  # The hash allows for a NaN.

    cells = [hashed(field, roles.kind(field)) for field in telling_fields(roles)]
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


def _drawn(draft: Draft, row_hash: Expr | None, wanted: int | None, seed: int) -> Query:
    """The sample, with the columns of `draft.table.relation`."""
    table, strata = draft.table, draft.outcome.strata
    sizes = [stratum.copies for stratum in strata]
    if wanted is None or sum(sizes) <= wanted:
        return q.select([q.star()], table.relation)
    rates = sampling_rates(sizes, wanted)
    rate = _of_label(rates)
    thinned = (stratum for stratum, share in zip(strata, rates, strict=True) if share < 1)
    # Among very many rows, some share a hash by accident. They are unrelated, so that is fair.
    is_fair = all(x.clumping <= MOST_CLUMPING * (1 + x.copies / PRIME) for x in thinned)
    if row_hash is None or not is_fair or sum(sizes) < FILTER_FROM * wanted:
        return _grouped_and_thinned(table, rate, seed)
    columns = [*map(value, table.columns), *q.cols(["y", "w", *table.carried])]
    # The first test spares most rows the second, which needs their label.
    tests = (chance(q.col("h"), seed) < bound for bound in (q.lit(max(rates)), rate))
    return q.select(columns, draft.rows_with(h=row_hash), where=q.all_of(tests))


def _grouped_and_thinned(table: DecisionTable, rate: Expr, seed: int) -> Query:
    """Count equal rows, and take as many of each count as drawing them one by one might."""
    cells: list[tuple[Expr, Kind]] = [(q.col("y"), Kind.NUMBER)]
    cells += [(q.col(name), a.kind) for name, a in ((GROUP, table.group), (TIME, table.time)) if a]
    cells += [(q.col(ROW_WEIGHT), Kind.NUMBER)] * table.fractional
    cells += [(value(column), a.kind) for column, a in enumerate(table.attributes)]
    hashed = q.select([q.star(), q.named(hash_cells(cells, seed), "h")], distinct_rows(table))

    rated = q.select([q.star(), q.named(q.col("n") * rate, "expected")], hashed)
    counted = q.select([q.star(), q.named(_binomial(seed), "taken")], rated)
    return q.select(as_table_row(table, q.col("taken")), counted, where=q.col("taken") > 0)


def _binomial(seed: int) -> Expr:
    """A whole number from 0 to `n`, with the mean `expected` and nearly a binomial's variance.

    With more variance the sample would hold patterns that the table lacks, and with less the
    held-out rows would contradict the others. It is a uniform number around the mean, rounded up or
    down by chance. The one has a variance of a third of its reach squared, and the other a sixth.
    """
    n, mean, h = q.cols(["n", "expected", "h"])
    squared = exp.Paren(this=n - mean) * mean * 3 / n - q.lit(0.5)
    reach = q.smaller(exp.Sqrt(this=squared), q.smaller(mean, n - mean))
    offset = q.case((squared > 0, reach * exp.Paren(this=chance(h, seed + 1) * 2 - 1)), default=0)
    return q.bigint(exp.Floor(this=q.add([mean, offset, chance(h, seed)])))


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
        relation = q.subquery(q.select(items, drawn.relation))
    return replace(
        table,
        engine=drawn.engine,
        relation=relation,
        labels=drawn.labels,
        total=drawn.total,
        estimated=False,
    )
