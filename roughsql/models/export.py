"""A model as one SELECT that needs nothing but the table to score."""

import sqlglot
from sqlglot import Dialect, exp
from sqlglot.dialects import DIALECTS

from roughsql.engines.dialects import render
from roughsql.errors import InputError, unknown
from roughsql.models.cells import constant, table_cells
from roughsql.models.scoring import ADDED, added_names, outcomes, typed
from roughsql.models.tree.model import Model
from roughsql.models.tree.routing import end_node
from roughsql.queries import syntax as q
from roughsql.queries.syntax import Query

ALIASES = {"postgresql": "postgres", "sqlserver": "tsql", "mssql": "tsql"}
NODES = "roughsql_nodes"


def scoring_sql(model: Model, table: str, dialect: str, prefix: str = "") -> str:
    """Each row is routed by one CASE, and joined to the outcome of the node where it stops."""
    dialect = known_dialect(dialect)
    names = added_names(prefix, model.source_columns, "The training table")
    columns = outcomes(model)
    rows = zip(*columns.values(), strict=True)
    nodes = q.values(list(columns), [])
    nodes.set("expressions", [exp.Tuple(expressions=list(map(constant, row))) for row in rows])
    node = end_node(model.root, table_cells(model, dialect, "t"), dialect)
    added = typed(model, q.cols(ADDED, "r"))
    items = [
        exp.Column(this=q.star(), table=exp.to_identifier("t")),
        *(q.named(x, name, quote=bool(prefix)) for x, name in zip(added, names, strict=True)),
    ]
    on = exp.EQ(this=q.col("node_id", "r"), expression=node)
    query: Query
    if dialect == "sqlite":  # It can name the columns of VALUES only in a WITH.
        alias = exp.TableAlias(this=exp.to_identifier(NODES), columns=nodes.args["alias"].columns)
        body = exp.Values(expressions=nodes.expressions)
        query = q.select(items, _table(table, dialect), q.join(q.table(NODES), "r", on, left=True))
        query.set("with_", exp.With(expressions=[exp.CTE(this=body, alias=alias)]))
    else:
        query = q.select(items, _table(table, dialect), q.join(nodes, "r", on, left=True))
    try:
        return render(query, dialect, pretty=True)
    except sqlglot.UnsupportedError as error:
        raise InputError(f"This model can't be written for {dialect}: {error}") from error


def known_dialect(dialect: str) -> str:
    name = ALIASES.get(dialect.lower(), dialect.lower())
    if not name or Dialect.get(name) is None:
        raise unknown("dialect", dialect, (known.lower() for known in DIALECTS))
    return name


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
