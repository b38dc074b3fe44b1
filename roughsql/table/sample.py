"""The sample of a coded table that `gain` and `entropy` search on, before they check all rows.

Rows are told apart only by what they hold, so chance comes from an arithmetic hash of that. Equal
rows are counted, and a share of the count is taken: they are not all in or all out.
"""

import math
import random
from dataclasses import replace

from sqlglot import exp

from roughsql.sql import syntax as q
from roughsql.sql.syntax import Expr, Query, Relation
from roughsql.table.coded import CodedTable, code
from roughsql.table.codings import Range, size
from roughsql.table.cut_grid import NARROWEST
from roughsql.table.decision_table import Attribute, value, value_name
from roughsql.table.hashing import PRIME, chance, multiplier

DEFAULT_SAMPLE = 20_000
"""A rate measured on a tenth of so many rows is right to about one point."""
STEPS = 2**20
"""A binned column enters the hash as one of this many steps of its range."""
HASHED_BITS = 44
"""The hash reads the most varied columns until they could tell this many bits."""


def draw(coded: CodedTable, rows: int) -> CodedTable:
    """About `rows` rows, or all if there are no more, held in the engine that suits them.

    Each label is sampled at the same rate, except that rare ones get a tenth of an even share at
    least. Binned columns keep their values, so that they can be binned again; the others hold
    their codes.
    """
    table, binned = coded.table, set(coded.binned())
    plain = [column for column in table.columns if column not in binned]
    content = coded.select(plain, [value(column) for column in sorted(binned)])
    names = [value_name(column) for column in table.columns]
    values = [q.named(value(c) if c in binned else code(c), names[c]) for c in table.columns]
    codings = tuple(
        coding if column in binned else Range(0, size(coding), missing=False)
        for column, coding in enumerate(coded.codings)
    )
    recoded = q.subquery(q.select([*values, *q.cols(["y", "w"])], content))
    if table.rows <= rows:
        query: Query = q.grouped(q.cols([*names, "y"]), [_weight()], recoded)
    else:
        table.engine.progress.stage("Drawing a sample")
        query = _thinned(coded, recoded, rows)
    held = table.engine.hold(query)
    sample = replace(table, engine=held.engine, relation=held.relation)
    sample = replace(sample, group=None, time=None, fractional=False)  # It carries nothing more.
    if table.rows > rows:
        sample = sample.recounted(held.relation)
    return CodedTable(sample, codings, coded.binning)


def _thinned(coded: CodedTable, rows: Relation, wanted: int) -> Query:
    """Hash the rows into buckets, then take every so-manieth row of a bucket from a random start.

    The first scan counts the buckets. Most are too small to reach their start, so the second scan
    keeps, groups and sorts only a small part of the table.
    """
    table = coded.table
    least = wanted / (10 * len(table.labels))
    rates = [min(1.0, max(wanted / table.rows, least / max(x.rows, 1))) for x in table.labels]
    buckets = max(2 * math.isqrt(wanted * table.rows), 1000) | 1
    content = q.cols(value_name(column) for column in table.columns)
    bucket = content_hash(coded) % buckets * len(rates) + q.col("y")
    hashed = q.select([*content, *q.cols(["y", "w"]), q.named(bucket, "bucket")], rows)

    counted = q.grouped([q.col("bucket")], [_weight()], hashed)
    by_label = table.engine.constants(label=range(len(rates)), rate=rates)
    start = chance(q.col("bucket") % PRIME, 0)
    starts = q.select(
        [*q.cols(["bucket", "w", "rate"]), q.named(start, "start")],
        counted,
        q.join(by_label, "r", (q.col("bucket") % len(rates)).eq(q.col("label"))),
    )
    picked = q.select(q.cols(["bucket", "rate", "start"]), starts, where=_taken(q.col("w")) > 0)

    same_bucket = q.col("bucket", "t").eq(q.col("bucket", "p"))
    keys = [q.col("bucket", "t"), *content, *q.cols(["y", "rate", "start"])]
    distinct = q.grouped(keys, [_weight()], hashed, q.small(q.join(picked, "p", same_bucket)))
    passed = q.over(exp.Sum(this=q.col("w")), [q.col("bucket")], content)
    placed = q.select([q.star(), q.named(q.bigint(passed), "passed")], distinct)
    taken = _taken(q.col("passed")) - _taken(q.col("passed") - q.col("w"))
    return q.select([*content, q.col("y"), q.named(q.bigint(taken), "w")], placed, where=taken > 0)


def _taken(rows: Expr) -> Expr:
    """How many of a bucket's first `rows` rows are in the sample."""
    return exp.Floor(this=rows * q.col("rate") + q.col("start"))


def content_hash(coded: CodedTable) -> Expr:
    """A number below PRIME, from a row whose unbinned columns hold their codes."""
    binned, rng = set(coded.binned()), random.Random(0)
    bits = {c: math.log2(size(coding)) for c, coding in enumerate(coded.codings)}
    # Real measurements repeat, so a binned column is credited with fewer bits than it could hold.
    bits |= dict.fromkeys(binned, 4.0)
    terms, told = [], 0.0
    for column in sorted(bits, key=lambda column: (-bits[column], column)):
        attribute = coded.table.attributes[column]
        number = _step(value(column), attribute) if column in binned else value(column)
        terms.append(number * multiplier(rng))
        if (told := told + bits[column]) >= HASHED_BITS:
            break
    return exp.Paren(this=q.add(terms)) % PRIME


def _step(number: Expr, attribute: Attribute) -> Expr:
    low, high = q.lit(attribute.low), q.lit(attribute.high)
    span = attribute.high - attribute.low
    if not NARROWEST < span < math.inf:
        return q.bigint(0)
    step = exp.Floor(this=(q.double(number) - low) * q.lit(STEPS / span))
    inside = exp.Between(this=number, low=low, high=high)
    return q.bigint(q.case((inside, step), default=STEPS + 1))


def _weight() -> Expr:
    return q.named(q.total(q.col("w")), "w")
