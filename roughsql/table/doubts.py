"""Signs that a table isn't what its types say. Each takes a few statements on the sample."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from sqlglot import exp

from roughsql.io.sources.fields import Kind
from roughsql.options import Preparing
from roughsql.sql import syntax as q
from roughsql.table.decision_table import FEW_VALUES, Attribute, DecisionTable, value
from roughsql.table.identifier_clues import names_a_measurement, words_of
from roughsql.table.patterns import copies_in_row
from roughsql.table.roles import match
from roughsql.table.scans import group_columns
from roughsql.table.survey import Survey

CODE_WORDS = frozenset({"code", "id", "zip", "zipcode", "postcode", "postal", "plz", "fips", "sku"})
SPIKE, FEWEST_SPIKES, SPIKED_SHARE = 5, 5, 0.3
"""A measurement is about as common as the values beside it. A column looks like codes if
FEWEST_SPIKES values, with this share of its rows, are each SPIKE times as common as those."""
COUNT_WORDS = frozenset(
    {"n", "freq", "frequency", "count", "counts", "cnt", "rows", "weight", "wt"}
)
MOST_DIMENSIONS = 12
"""A cross table of more columns would have hardly two rows in a cell."""
FEWEST_MIXED, MANY_MIXED = 4, 30
"""Patterns that have several labels and never one twice. Among plain rows, each such pattern is
no likelier than a coin's heads. So MANY are proof, and FEWEST are if they are most of the table."""


@dataclass(frozen=True)
class Doubts:
    codes: tuple[str, ...]
    """Columns that are treated as numbers but look like codes, for --nominal."""
    counts: str | None
    """A column that looks like counts of rows, for --weight."""


def find_doubts(found: Survey, preparing: Preparing) -> Doubts:
    """What the user has said with --numeric, --cuts or --weight is never doubted."""
    sample = found.sample
    declared = match(preparing.numeric, sample.source)
    whole = {
        column: a
        for column, a in enumerate(sample.attributes)
        if a.kind is Kind.NUMBER
        and a.whole
        and a.low >= 0
        and not a.cuts
        and a.name not in declared
    }
    if sample.weight:
        return Doubts(_codes(sample, whole), None)
    counts = _counts(sample, whole)
    codes = tuple(name for name in _codes(sample, whole) if name != counts)
    return Doubts(codes, counts)


def _codes(sample: DecisionTable, whole: Mapping[int, Attribute]) -> tuple[str, ...]:
    numbers = {
        column: q.double(value(column))
        for column, a in whole.items()
        if a.high - a.low >= FEW_VALUES and not names_a_measurement(a.name)
    }
    counts: dict[int, dict[int, int]] = {column: {} for column in numbers}
    groups = group_columns(
        sample.engine, sample.relation, sample.rows, numbers, aggregates=[q.count()]
    )
    for column, number, rows in groups:
        counts[column][int(number)] = rows
    return tuple(
        whole[column].name
        for column, rows in counts.items()
        if len(rows) > FEW_VALUES
        and (CODE_WORDS.intersection(words_of(whole[column].name)) or _is_spiky(rows))
    )


def _is_spiky(rows: Mapping[int, int]) -> bool:
    """`rows` counts each value. People favour round numbers, which therefore prove nothing."""
    least = min(rows)
    step = math.gcd(*(number - least for number in rows))

    def stands_out(number: int) -> bool:
        beside = (rows.get(number - step, 0) + rows.get(number + step, 0)) / 2
        return rows[number] >= SPIKE * max(beside, 1)

    def is_round(number: int) -> bool:
        return number % 5 == 0 or number % 6 == 0 or number % 10 == 9 or number.bit_count() == 1

    plain = [number for number in rows if not is_round(number)]
    spikes = [rows[number] for number in plain if stands_out(number)]
    return len(spikes) >= FEWEST_SPIKES and sum(spikes) >= SPIKED_SHARE * sum(
        rows[x] for x in plain
    )


def _counts(sample: DecisionTable, whole: Mapping[int, Attribute]) -> str | None:
    """A table of counts lists a pattern once for each of its labels, and never twice for one.

    It may hold further totals, such as revenue. Those are no part of a pattern.
    """
    dimensions = [
        column
        for column, a in enumerate(sample.attributes)
        if a.kind is not Kind.NUMBER or (a.whole and a.high - a.low < 10 * FEW_VALUES)
    ]
    named = [c for c, a in whole.items() if COUNT_WORDS.intersection(words_of(a.name))]
    tries = [(column, dimensions) for column in named]
    is_narrow = len(sample.columns) - 1 <= MOST_DIMENSIONS
    if is_narrow and all(a.whole for a in sample.attributes if a.kind is Kind.NUMBER):
        tries += [(column, list(sample.columns)) for column in whole]
    for column, columns in tries:
        others = [other for other in columns if other != column]
        if (
            0 < len(others) <= MOST_DIMENSIONS
            and not whole[column].missing
            and _lists_once(sample, others)
        ):
            return whole[column].name
    return None


def _lists_once(sample: DecisionTable, columns: list[int]) -> bool:
    labels, rows = q.cols(["labels", "n"])
    counts = [
        q.named(q.count(exp.Distinct(expressions=[q.col("y")])), labels.name),
        q.named(q.total(copies_in_row(sample)), rows.name),
    ]
    pattern = [value(column) for column in columns]
    patterns = q.grouped(pattern, counts, sample.select([*pattern, *counts]))
    totals = [q.count(), q.count(q.case((labels > 1, 1))), q.total(rows - labels)]
    [(every, mixed, repeats)] = sample.engine.fetch(q.select(totals, patterns))
    enough = mixed >= MANY_MIXED or mixed >= max(FEWEST_MIXED, every / 2)
    return enough and not repeats and not sample.numeric
