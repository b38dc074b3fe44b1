"""A base table with its related columns, as one source that every command can read."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sqlglot import exp

from roughsql.io.sources.fields import Field, Kind, Source, describe
from roughsql.sql import syntax as q
from roughsql.sql.lookup import unless
from roughsql.table.concepts.values import as_number
from roughsql.table.related.checks import Match
from roughsql.table.related.definitions import Aggregate, Definitions
from roughsql.table.related.joins import Joins
from roughsql.table.related.tables import own

ROW = "rel_row"


@dataclass(frozen=True, kw_only=True)
class Joined(Source):
    """Its first part is the base table."""

    related: Definitions
    matches: Sequence[Match] = ()


def joined(
    base: Source, sources: Mapping[str, Source], joins: Joins, unread: Collection[str] = ()
) -> Joined:
    """The source as a query, which `made` then computes. Base rows that have an order keep it.

    The `unread` columns are left empty.
    """
    related, marks = joins.definitions, [*map(as_number, base.layout.missing)]
    needed = related.only(related.features.keys() - set(unread))
    values, clauses = replace(joins, definitions=needed).columns()
    values |= {field.name: own(field.raw) for field in base.fields if field.name not in unread}
    fields = list(base.fields)
    for name, feature in related.features.items():
        if feature.of and feature.aggregate is Aggregate.LOOKUP:
            fields.append(replace(sources[feature.of.table].field(feature.of.column), name=name))
            continue
        type_ = exp.DType.BIGINT if feature.aggregate is Aggregate.COUNT else exp.DType.DOUBLE
        fields.append(Field(name, q.quoted(name), exp.DataType(this=type_), Kind.NUMBER))
        if name in values:  # A model takes a number of --missing for missing in all its columns.
            values[name] = unless(values[name], [x for x in marks if x is not None])
    cells = [values.get(field.name) or q.double(q.lit(None)) for field in fields]
    rows, order = base.relation, [q.col(ROW, "t")] * base.engine.is_local
    if order:
        rows = q.subquery(q.select([q.star(), q.named(q.row_id(), ROW)], rows))
    items = [q.named(cell, f"cell_{k}", quote=True) for k, cell in enumerate(cells)]
    parts = (base, *sources.values())
    whole: dict[str, Any] = {
        "relation": q.subquery(q.select(items, rows, *clauses, order=order)),
        "fields": tuple(field.moved(f"cell_{k}") for k, field in enumerate(fields)),
        "files": tuple(dict.fromkeys(file for part in parts for file in part.files)),
        "parts": parts,
    }
    return Joined(**vars(base) | whole, related=related)


def made(source: Joined, rows: int) -> Joined:
    """The source of so many rows, computed once: in a local engine, if its own has no scratch."""
    query, fields = source.relation.this, list(source.fields)
    for place, (field, item) in enumerate(zip(source.fields, query.expressions, strict=True)):
        if field.type.is_type(exp.DType.MONEY):  # It would arrive there as text, with its symbol.
            item.set("this", replace(field, raw=item.this).read(Kind.NUMBER))
            fields[place] = replace(field, type=exp.DataType(this=exp.DType.DOUBLE))
    engine, relation, _ = source.engine.make_once(query, rows)
    if engine is not source.engine:
        pairs = zip(fields, describe(engine, relation), strict=True)
        fields = [replace(x, type=there.type) if x.kind else x for x, there in pairs]
    return replace(source, engine=engine, relation=relation, fields=tuple(fields))
