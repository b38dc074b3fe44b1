"""The source's own rows that agree in every condition but differ in their label."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sqlglot import exp

from roughsql.io.sources.fields import Field, Kind
from roughsql.rough.granules.rows import Rows, packed, weight
from roughsql.sql import syntax as q
from roughsql.sql.syntax import Relation
from roughsql.table.coded import CodedTable
from roughsql.table.source_rows import carried, with_cells

NUMBER = "conflict"


@dataclass(frozen=True)
class ConflictingRows:
    relation: Relation
    """In the source's engine: (NUMBER, y, w, s0…), where NUMBER is the row's conflict."""
    fields: Sequence[Field]
    """They read `relation`."""


@dataclass(frozen=True)
class Example:
    """The rows of one label in one conflict."""

    conflict: int
    label: str
    rows: int
    values: dict[str, str | None]
    """Some of the cells of one of those rows."""


def conflicting_rows(
    coded: CodedTable, boundary: Rows, fields: Sequence[Field], most: int | None = None
) -> ConflictingRows:
    """These fields of the rows in the `most` largest conflicts, which are numbered from 1."""
    table, words = coded.table, q.cols(boundary.layout.words)
    granules = q.grouped(words, [weight()], boundary.relation)
    largest_first = [exp.Ordered(this=q.col("w"), desc=True), *words]
    if most is not None:
        granules = q.select([q.star()], granules, order=largest_first, limit=most)
    number = q.over(exp.RowNumber(), order=[-q.col("w"), *words])
    numbered = boundary.engine.materialize(q.select([*words, q.named(number, NUMBER)], granules))

    cells, moved = carried(fields)
    rows = packed(replace(coded, table=with_cells(table, cells)), boundary.layout, list(cells))
    numbers = table.source.engine.take_over(boundary.engine, numbered)
    in_conflict = q.join(numbers, "m", q.same(boundary.layout.words))
    found = q.select(q.cols([NUMBER, "y", "w", *cells]), rows, in_conflict)
    return ConflictingRows(q.subquery(found), moved)


def largest_conflicts(
    coded: CodedTable, boundary: Rows, names: Sequence[str], most: int
) -> list[Example]:
    """The largest conflicts, label by label, with the first values of the columns `names`."""
    table = coded.table
    rows = conflicting_rows(coded, boundary, [table.source.field(name) for name in names], most)
    texts = [q.named(field.read(Kind.NOMINAL), f"t{n}") for n, field in enumerate(rows.fields)]
    cell, values = q.cols([NUMBER, "y"]), q.cols(text.alias for text in texts)
    distinct = q.grouped([*cell, *texts], [weight()], rows.relation)
    size = q.named(q.total_over(q.col("w"), cell), "n")
    place = q.named(q.over(exp.RowNumber(), cell, values), "place")
    ranked = q.select([q.star(), size, place], distinct)
    firsts = q.select([*cell, q.col("n"), *values], ranked, where=q.col("place").eq(1))
    found = sorted(table.source.engine.fetch(firsts), key=lambda row: (row[0], -row[2], row[1]))
    return [
        Example(conflict, table.labels[y].text, count, dict(zip(names, shown, strict=True)))
        for conflict, y, count, *shown in found
    ]
