"""A decision table beside its source's own cells, for answers that show the user's rows."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from roughsql.io.sources.fields import Field, Kind
from roughsql.sql import syntax as q
from roughsql.sql.syntax import Expr
from roughsql.table.codings import Dictionary, coded_select
from roughsql.table.cuts import Classes
from roughsql.table.decision_table import DecisionTable, value_name
from roughsql.table.draft import cells_of


def with_cells(table: DecisionTable, cells: Mapping[str, Expr]) -> DecisionTable:
    """The table read from its source again, as (v0…, y, w, *cells). Its weights must be whole."""
    source = table.source
    weight = source.field(table.weight).read(Kind.NUMBER) if table.weight else 1
    attributes = {value_name(column): a for column, a in enumerate(table.attributes)}
    items = {**cells_of(source, attributes), "w": q.bigint(weight), **cells}
    label = q.named(source.field(table.decision).read(table.decision_kind), "d")
    rows = q.select(
        [label, *(q.named(item, name) for name, item in items.items())], source.relation
    )
    # Filtering apart keeps a cell that numbers the rows from skipping those with no label.
    labelled = q.select([q.star()], rows, where=q.not_null(q.col("d")))
    coded = {"y": (q.col("d"), Dictionary(tuple(x.value for x in table.labels), missing=False))}
    relation = q.subquery(coded_select(source.engine, labelled, coded, q.cols(items)))
    return replace(table, engine=source.engine, relation=relation)


def carried(fields: Sequence[Field]) -> tuple[dict[str, Expr], list[Field]]:
    """The fields' cells under the names s0, s1…, and fields that read them there, uncut."""
    cells, moved = {}, []
    for place, field in enumerate(fields):
        cells[f"s{place}"] = field.raw
        own = field.of if isinstance(field, Classes) else field
        moved.append(replace(own.moved(f"s{place}"), raw=q.col(f"s{place}")))
    return cells, moved
