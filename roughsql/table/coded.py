"""A decision table with a coding for each attribute."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from sqlglot import exp

from roughsql.io.sources.fields import Kind
from roughsql.sql import syntax as q
from roughsql.sql.syntax import Expr
from roughsql.table.binning import Binning, bin_columns
from roughsql.table.codings import Bins, Coding, Dictionary, Range, Ranks, coded_select, size
from roughsql.table.concepts.column import EXACT_IN_A_DOUBLE
from roughsql.table.decision_table import FEW_VALUES, DecisionTable, value
from roughsql.table.histogram import Resolution
from roughsql.table.lookalikes import describe_lookalikes
from roughsql.table.profile import count_distinct, measure
from roughsql.table.scans import group_columns

LONGEST_DICTIONARY = 200_000
"""The values of a column with more than this stay in the engine. For speed only."""


@dataclass(frozen=True)
class CodedTable:
    table: DecisionTable
    codings: tuple[Coding, ...]
    binning: Binning

    def sizes(self, columns: Iterable[int]) -> dict[int, int]:
        return {column: size(self.codings[column]) for column in columns}

    def binned(self) -> list[int]:
        return [column for column, coding in enumerate(self.codings) if isinstance(coding, Bins)]

    def select(self, columns: Iterable[int], others: Sequence[Expr] = ()) -> exp.Select:
        """`code(i)` for each of the columns, `y`, `w` and `others`, for every row."""
        coded = {code_name(column): (value(column), self.codings[column]) for column in columns}
        others = [*q.cols(["y", "w"]), *others]
        relation = self.table.select([*(cell for cell, _ in coded.values()), *others])
        return coded_select(self.table.engine, relation, coded, others)


def code_name(column: int) -> str:
    return f"c{column}"


def code(column: int) -> Expr:
    return q.col(code_name(column))


def code_table(
    table: DecisionTable, binning: Binning, finest: Resolution | None = None
) -> CodedTable:
    """A few neighbouring whole numbers are their own codes. Other numbers are binned, and
    categories listed."""
    if table.estimated:  # A code for every value takes the ranges of all rows.
        attributes = measure(table.engine, table.relation, table.rows, table.attributes)
        table = replace(table, attributes=tuple(attributes), estimated=False)
    table.engine.progress.stage("Coding the values")
    codings: dict[int, Coding] = {}
    to_bin, to_list = [], []
    for column, attribute in enumerate(table.attributes):
        span = attribute.high - attribute.low
        if attribute.cuts:
            to_bin.append(column)
        elif attribute.whole and span < FEW_VALUES and abs(attribute.low) < EXACT_IN_A_DOUBLE:
            codings[column] = Range(int(attribute.low), int(span) + 1, attribute.missing)
        elif attribute.kind is Kind.NOMINAL or binning.rule == "none":
            to_list.append(column)
        else:
            to_bin.append(column)
    codings |= bin_columns(table, to_bin, binning, finest)
    codings |= dictionaries(table, to_list)
    return CodedTable(table, tuple(codings[column] for column in table.columns), binning)


def dictionaries(table: DecisionTable, columns: Sequence[int]) -> dict[int, Dictionary | Ranks]:
    """Codings that give each value of these columns a code of its own."""
    attributes = table.attributes
    # A bound is as good as a count when it is low enough.
    bounds = {column: attributes[column].distinct or table.rows for column in columns}
    large = {
        column: value(column)
        for column in columns
        if attributes[column].distinct is None and table.rows > LONGEST_DICTIONARY
    }
    bounds |= count_distinct(table.engine, table.relation, table.rows, large)
    codings: dict[int, Dictionary | Ranks] = {
        column: Ranks(_ranks(table, column), distinct, attributes[column].missing)
        for column, distinct in bounds.items()
        if distinct > LONGEST_DICTIONARY and attributes[column].distinct != 0
    }
    found: dict[int, list[str | float]] = {
        column: [] for column in columns if column not in codings
    }
    texts = {c: value(c) for c in found if attributes[c].kind is Kind.NOMINAL}
    numbers = {c: q.double(value(c)) for c in found if c not in texts}
    for keys in (texts, numbers):
        for column, key in group_columns(table.engine, table.relation, table.rows, keys):
            found[column].append(key)
    for column, values in found.items():
        values.sort()
        codings[column] = Dictionary(tuple(values), attributes[column].missing)
    categories = {attributes[c].name: map(str, found[c]) for c in texts}
    if warning := describe_lookalikes(categories):
        table.engine.progress.warn(warning)
    return codings


def _ranks(table: DecisionTable, column: int) -> q.Relation:
    present = q.not_null(value(column))
    distinct = q.grouped([q.named(value(column), "value")], [], table.relation, where=present)
    return table.engine.ranks(distinct)
