"""The true outcome of new rows, where they have it."""

from sqlglot import exp

from roughsql.io.sources.fields import Field, Kind, Source
from roughsql.models.model import Model
from roughsql.models.reading import cells_of
from roughsql.sql import syntax as q
from roughsql.sql.lookup import looked_up
from roughsql.sql.syntax import Expr
from roughsql.table.concepts.column import Column, ValueType
from roughsql.table.concepts.values import as_number
from roughsql.table.cuts import Classes, parse_cuts, written_cuts
from roughsql.table.labels import is_finite

NEW_LABEL = -1
READ_AS = {
    ValueType.BOOLEAN: ValueType.BOOLEAN,
    ValueType.INTEGER: ValueType.NUMBER,
    ValueType.NUMBER: ValueType.NUMBER,
}
"""The labels that aren't compared as text, so that 1.0 is the label 1 and `yes` is true."""


def outcome_of(model: Model, source: Source) -> Expr | None:
    """The number, or the label's index. None if the source lacks the decision."""
    name = model.decision
    if name.lower() not in (field.name.lower() for field in source.fields):
        return None
    written = dict(written_cuts(model.options.get("cuts", ())))
    alike = (x for x in written if x.lower() == name.lower() and x not in model.source_columns)
    cuts = written.get(next(alike, name))  # On a warehouse, --cuts may have used another case.
    if model.is_numeric or cuts:
        kind = _kind_of(model.labels) if cuts else Kind.NUMBER
        column = model.with_form(Column(name, kind, ValueType(kind.value)))
        number = cells_of(model, source, {column: ()})[name].value
        if not cuts:
            return q.case((is_finite(number), number))
        read = Field(name, number, exp.DataType(this=exp.DType.DOUBLE), Kind.NUMBER)
        value = Classes.cut(read, kind, parse_cuts(name, kind, cuts)).read(Kind.NOMINAL)
        pairs = sorted((label, y) for y, label in enumerate(model.labels))
        return q.case((q.not_null(value), looked_up(value, pairs, q.lit, q.lit(NEW_LABEL))))
    column = Column(name, Kind.NOMINAL, READ_AS.get(model.decision_type, ValueType.TEXT))
    cell = cells_of(model, source, {model.with_form(column): model.labels})[name]
    places = {
        key: y for y, label in enumerate(model.labels) if (key := cell.key(label)) is not None
    }
    index = looked_up(cell.value, sorted(places.items()), q.lit, q.lit(NEW_LABEL))
    return q.case((q.not_null(cell.value), index))


def _kind_of(classes: tuple[str, ...]) -> Kind:
    """What was cut into classes such as `<= 100` or `> 2024-01-31 00:00:00`."""
    end = next(x for x in classes if " " in x).removeprefix("<= ").removeprefix("> ")
    end = end.partition(" to ")[0]
    if as_number(end) is not None:
        return Kind.NUMBER
    return Kind.DATE if ":" not in end else Kind.TIMESTAMP if "-" in end else Kind.TIME
