"""A model as one SELECT that needs nothing but the table to score."""

import sqlglot
from sqlglot import exp

from roughsql.engines.dialect import Dialect
from roughsql.errors import InputError
from roughsql.models.cells import constant, table_cells
from roughsql.models.scoring import ADDED, added_names, outcomes, typed
from roughsql.models.tree.model import Model
from roughsql.models.tree.routing import end_node
from roughsql.queries import syntax as q


def scoring_sql(model: Model, table: str, dialect: Dialect, prefix: str = "") -> str:
    """Each row is routed by one CASE, and joined to the outcome of the node where it stops."""
    names = added_names(prefix, model.source_columns, "The training table")
    columns = outcomes(model)
    rows = zip(*columns.values(), strict=True)
    nodes = q.values(list(columns), [])
    nodes.set("expressions", [exp.Tuple(expressions=list(map(constant, row))) for row in rows])
    node = end_node(model.root, table_cells(model, dialect, "t"))
    added = typed(model, q.cols(ADDED, "r"))
    items = [
        exp.Column(this=q.star(), table=exp.to_identifier("t")),
        *(q.named(x, name, quote=bool(prefix)) for x, name in zip(added, names, strict=True)),
    ]
    on = exp.EQ(this=q.col("node_id", "r"), expression=node)
    query = q.select(items, _table(table, dialect.name), q.join(nodes, "r", on, left=True))
    try:
        return dialect.render(query, pretty=True)
    except sqlglot.UnsupportedError as error:
        raise InputError(f"This model can't be written for {dialect.title}: {error}") from error


def _table(name: str, dialect: str) -> exp.Table:
    """`schema.table` stays as it is written. Anything that isn't such a name is one quoted name."""
    try:
        parsed = sqlglot.parse_one(name, dialect=dialect, into=exp.Table)
    except sqlglot.errors.SqlglotError:
        parsed = None
    if isinstance(parsed, exp.Table) and all(isinstance(p, exp.Identifier) for p in parsed.parts):
        bare = exp.Table(**{key: parsed.args.get(key) for key in ("this", "db", "catalog")})
        if bare.sql(dialect) == name:
            return bare
    return exp.table_(name, quoted=True)
