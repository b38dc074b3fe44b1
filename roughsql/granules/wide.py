"""Packs the rows of a table that has too many long dictionaries for one statement."""

from collections.abc import Sequence

from sqlglot import exp

from roughsql.granules.layout import Layout
from roughsql.queries import syntax as q
from roughsql.queries.syntax import Query, Relation
from roughsql.sources.fields import Kind
from roughsql.table.coded import CodedTable, code, code_name
from roughsql.table.codings import Dictionary, coded_select
from roughsql.table.decision_table import value
from roughsql.table.scans import batches

FEW_VALUES = 24
MOST_LISTED = 10_000
"""The values of longer dictionaries that a statement may spell out."""
FEWEST_COLUMNS = 25
COLUMNS_A_STATEMENT = 100


def packed_values(
    coded: CodedTable, layout: Layout, rows: Relation | Query, others: Sequence[str]
) -> Query:
    """The words and `others` of `rows`, which hold the table's own values."""
    engine, codings = coded.table.engine, coded.codings
    long = [
        column
        for column, coding in enumerate(codings)
        if isinstance(coding, Dictionary) and coding.count > FEW_VALUES
    ]
    if len(long) < FEWEST_COLUMNS or sum(codings[c].count for c in long) <= MOST_LISTED:
        long = []
    if long:
        rows = engine.materialize(q.select([q.star(), q.named(q.row_id(), "row_no")], rows))
    short = sorted(set(layout.sizes) - set(long))
    carried = q.cols([*others, "row_no"] if long else others)
    codes = coded_select(
        engine, rows, {code_name(c): (value(c), codings[c]) for c in short}, carried
    )
    words = layout.pack(dict.fromkeys(long, q.bigint(0)) | {c: code(c) for c in short})
    partial = q.select([*words, *carried], codes)
    if not long:
        return partial

    texts = [column for column in long if coded.table.attributes[column].kind is Kind.NOMINAL]
    numbers = sorted(set(long) - set(texts))
    parts = [
        q.select([q.star()], engine.materialize(_ranked(coded, layout, rows, batch, batch_is_text)))
        for columns, batch_is_text in ((texts, True), (numbers, False))
        for batch in batches(columns, COLUMNS_A_STATEMENT)
    ]
    fields = (
        q.named(q.total(q.case((q.col("word").eq(place), q.col("bits")), default=0)), word)
        for place, word in enumerate(layout.words)
    )
    rest = q.grouped([q.col("row_no")], fields, q.union_all(parts))
    whole = [q.named(q.col(word, "t") + q.col(word, "m"), word) for word in layout.words]
    same_row = q.col("row_no", "t").eq(q.col("row_no", "m"))
    return q.select([*whole, *q.cols(others, "t")], partial, q.join(rest, "m", same_row))


def _ranked(
    coded: CodedTable, layout: Layout, rows: Relation | Query, columns: Sequence[int], text: bool
) -> Query:
    """What these columns add to each word of each row. A value's rank is its code."""
    places = [layout.places[column] for column in columns]
    table = coded.table.engine.constants(
        c=columns, word=[p.word for p in places], factor=[1 << p.shift for p in places]
    )
    cell = q.switch(q.col("c"), [(c, value(c) if text else q.double(value(c))) for c in columns])
    names = q.cols(["row_no", "word", "factor"])
    cells = q.select([*names, q.col("c"), q.named(cell, "cell")], rows, q.join(table, "m"))
    rank = q.bigint(q.over(exp.DenseRank(), [q.col("c")], [q.col("cell")])) - 1
    ranks = q.select([*names, q.named(rank, "code")], cells)
    bits = q.named(q.total(q.col("code") * q.col("factor")), "bits")
    return q.grouped(q.cols(["row_no", "word"]), [bits], ranks)
