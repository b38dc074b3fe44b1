"""Which leaf each training row is in."""

from dataclasses import replace

from roughsql.errors import InputError
from roughsql.io.sources.fields import Source
from roughsql.models.model import Ask, Model
from roughsql.models.scoring import Scored
from roughsql.options import Preparing
from roughsql.sql import syntax as q
from roughsql.sql.syntax import Query
from roughsql.table.decision_table import DecisionTable
from roughsql.table.roles import assign_roles


def check_key(source: Source, key: str, options: Preparing, scan: bool) -> None:
    """A key should name each row. One that doesn't still gives each row's leaf, so it may pass."""
    field, roles = source.field(key), assign_roles(source, options)
    if field is roles.decision or key in roles.keep or field.kind is None:
        raise InputError(
            f"{key!r} can't be the --key. That is a column that names the rows, such as an id,"
            " and takes no part in the tree."
        )
    if not scan:
        return
    keys = q.grouped([field.reuse()], [], source.relation, where=q.not_null(field.reuse()))
    distinct, rows = source.engine.count(q.subquery(keys)), source.engine.count(source.relation)
    if distinct < rows:
        source.engine.progress.warn(
            f"--key {key!r} has {distinct:,} values in {rows:,} rows, so a join on it will repeat"
            " or miss some rows."
        )


def extents(model: Model, table: DecisionTable, key: str) -> Query:
    source = table.source
    # Each row goes where the leaves' counts have it, even if its category is too rare to remember.
    scored = Scored.of_source(replace(model, unseen={}), source, Ask())
    items = [
        q.named(scored.added["node_id"], "node_id"),
        q.named(source.field(key).reuse(), "row_key"),
    ]
    labelled = q.not_null(source.field(table.decision).read(table.decision_kind))
    return q.select(items, scored.relation, where=labelled)
