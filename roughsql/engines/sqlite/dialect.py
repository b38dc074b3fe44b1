"""What SQLite spells differently."""

from sqlglot import exp

from roughsql.engines.dialect import Dialect, Hiding, Rules
from roughsql.engines.rules import nan_differs, no_collation
from roughsql.queries import syntax as q
from roughsql.queries.syntax import Expr


def _values(node: exp.Values) -> Expr:
    """The columns of VALUES can't be named. They are column1, column2…"""
    alias = node.args["alias"]
    items = [q.named(q.col(f"column{n}"), c.name) for n, c in enumerate(alias.columns, 1)]
    rows = exp.From(this=exp.Subquery(this=exp.Values(expressions=node.expressions)))
    return q.aliased(exp.Select(expressions=items, from_=rows), alias.name)


RULES: Rules = {exp.Collate: no_collation, exp.Nullif: nan_differs, exp.Values: _values}

SQLITE = Dialect(
    "sqlite", "SQLite", RULES, hiding=Hiding.SUBQUERY, fence={"limit": -1, "offset": 0}
)
