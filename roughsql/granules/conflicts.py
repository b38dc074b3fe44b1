"""The source's own rows that agree in every condition but differ in their label."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sqlglot import exp

from roughsql.granules.rows import Rows, packed, weight
from roughsql.queries import syntax as q
from roughsql.queries.syntax import Relation
from roughsql.sources.fields import Field, Kind
from roughsql.sources.text.field import TextField
from roughsql.table.coded import CodedTable
from roughsql.table.decision_table import value_name
from roughsql.table.profile import cell

NUMBER = "conflict"


@dataclass(frozen=True)
class ConflictingRows:
    relation: Relation
    """In the source's engine, with each row's conflict in the column NUMBER."""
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
    table, source, words = coded.table, coded.table.source, q.cols(boundary.layout.words)
    by_name = {field.name: field for field in source.fields}
    granules = q.grouped(words, [weight()], boundary.relation)
    largest_first = [exp.Ordered(this=q.col("w"), desc=True), *words]
    if most is not None:
        granules = q.select([q.star()], granules, order=largest_first, limit=most)
    number = q.over(exp.RowNumber(), order=[-q.col("w"), *words])
    numbered = boundary.engine.materialize(q.select([*words, q.named(number, NUMBER)], granules))

    names = [f"s{place}" for place in range(len(fields))]
    cells = [q.named(field.raw, name) for field, name in zip(fields, names, strict=True)]
    for column, attribute in enumerate(table.attributes):
        cells.append(q.named(cell(by_name[attribute.name], attribute.kind), value_name(column)))
    labelled = q.not_null(by_name[table.decision].read(table.decision_kind))
    cells += q.named(0, "y"), q.named(1, "w")  # A decision table has them. Nothing reads them here.
    renamed = replace(table, relation=q.subquery(q.select(cells, source.relation, where=labelled)))
    rows = packed(replace(coded, table=renamed), boundary.layout, names)
    same = q.all_of(q.col(word, "t").eq(q.col(word, "m")) for word in boundary.layout.words)
    conflicts = q.join(source.engine.take_over(boundary.engine, numbered), "m", same)
    return ConflictingRows(
        q.subquery(q.select(q.cols([NUMBER, *names]), rows, conflicts)),
        [moved(field, name) for field, name in zip(fields, names, strict=True)],
    )


def largest_conflicts(
    coded: CodedTable, boundary: Rows, names: Sequence[str], most: int
) -> list[Example]:
    """The largest conflicts, label by label, with the values of the columns `names`."""
    table = coded.table
    fields = [table.source.field(name) for name in (table.decision, *names)]
    rows = conflicting_rows(coded, boundary, fields, most)
    decision, *shown = rows.fields
    keys = [q.col(NUMBER), q.named(decision.read(table.decision_kind), "label")]
    texts = [q.named(field.read(Kind.NOMINAL), f"t{place}") for place, field in enumerate(shown)]
    line, values = q.cols([NUMBER, "label"]), q.cols(text.alias for text in texts)
    distinct = q.grouped([*keys, *texts], [q.named(q.count(), "w")], rows.relation)
    size = q.named(q.bigint(q.over(exp.Sum(this=q.col("w")), line)), "n")
    place = q.named(q.over(exp.RowNumber(), line, values), "place")
    ranked = q.select([q.star(), size, place], distinct)
    firsts = q.select([*line, q.col("n"), *values], ranked, where=q.col("place").eq(1))
    labels = {label.value: label.text for label in table.labels}
    found = table.source.engine.fetch(firsts)
    return [
        Example(conflict, labels[label], count, dict(zip(names, cells, strict=True)))
        for conflict, label, count, *cells in sorted(found, key=lambda r: (r[0], -r[2], r[1]))
    ]


def moved(field: Field, name: str) -> Field:
    if isinstance(field, TextField):
        return replace(field, raw=q.col(name), number=None)
    return replace(field, raw=q.col(name))
