"""The related columns as SQL that runs without roughsql."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime

from sqlglot import exp

from roughsql.io.sources.fields import Field, Kind, Source
from roughsql.io.sources.standalone import STAND_IN, standalone
from roughsql.sql import syntax as q
from roughsql.sql.engines.dialect import Dialect
from roughsql.sql.syntax import Expr, Relation
from roughsql.sql.workspace import Workspace
from roughsql.table.concepts.column import Column, ValueType
from roughsql.table.related.checks import check_zones
from roughsql.table.related.definitions import Definitions
from roughsql.table.related.joins import Joins
from roughsql.table.related.links import as_moment
from roughsql.table.related.scoring import as_of_now
from roughsql.table.related.source import Joined
from roughsql.table.related.tables import JoinSide, own


def with_related(
    definitions: Definitions,
    rows: Relation,
    tables: Mapping[str, Relation],
    as_of: object,
    dialect: Dialect,
) -> Relation:
    """Every column of `rows`, and then the related ones. None of the tables can be looked at."""
    if definitions.has_events:
        definitions = replace(definitions, as_of=_unseen_time(definitions, as_of))
    unseen = {name: JoinSide.unseen(table, dialect) for name, table in tables.items()}
    joins = Joins(
        definitions, JoinSide.unseen(rows, dialect), unseen, dialect, keys_are_checked=False
    )
    values, clauses = joins.columns()
    items = [q.named(value, name, quote=True) for name, value in values.items()]
    every = exp.Column(this=q.star(), table=exp.to_identifier("t"))
    return q.subquery(q.select([every, *items], rows, *clauses))


def kept_sql(source: Source, kept: Sequence[Field], workspace: Workspace) -> str:
    """One SELECT of some of a source's columns, which computes no others."""
    base, *others = source.parts or [source]
    related = source.related if isinstance(source, Joined) else Definitions({}, {})
    parts = dict(zip(related.links, others, strict=True))
    related, dialect = related.only([x.name for x in kept]), base.engine.dialect.as_spelled()
    notes: list[str] = []
    table = _table(base, STAND_IN, workspace, notes)
    tables = {name: _table(parts[name], name, workspace, notes) for name in related.links}
    values, clauses = Joins(related, table, tables, dialect, keys_are_checked=False).columns()

    def cell(field: Field) -> Expr:
        if field.name in values:
            return replace(field.moved(field.name), raw=values[field.name]).reuse()
        return own(table.field(Column(field.name, Kind.NOMINAL, ValueType.TEXT)).reuse())

    if isinstance(related.as_of, datetime):
        notes.append(f"As of {related.as_of}, written below in seconds since 1970.")
    items = [q.named(cell(field), field.name, quote=True) for field in kept]
    comments = (f"-- {' '.join(note.split())}\n" for note in notes)
    return "".join(comments) + dialect.script(q.select(items, table.relation, *clauses))


def _unseen_time(definitions: Definitions, given: object) -> Column | datetime:
    trained, as_of = definitions.as_of, as_of_now(definitions, given)
    if isinstance(trained, Column) and as_of == trained.name:
        return trained
    if (moment := as_moment(as_of)) is None:
        return Column(str(as_of), Kind.TIMESTAMP, ValueType.TEXT)
    for link in definitions.links.values():
        if link.time:
            check_zones(link, link.columns[link.time], moment)
    return moment


def _table(part: Source, name: str, workspace: Workspace, notes: list[str]) -> JoinSide:
    """A database's table by its name, a file by DuckDB's reader, and anything else as `name`."""
    found = standalone(part, part.fields[0].name, part.reading, workspace)
    if part.reading.table or part.reading.query:
        return JoinSide.unseen(found.relation, part.engine.dialect.as_spelled())
    relation = found.relation.copy()
    if found.needs_loading:
        notes.append(f"First load {part.name} as the table {name}.")
        for table in relation.find_all(exp.Table):
            table.set("this", exp.to_identifier(name, quoted=True))
    return JoinSide(relation, lambda column: found.fields[column.name])
