"""Scratch for a connection that may not write: named queries, put in front of each statement."""

from sqlglot import exp

from roughsql.sql import syntax as q
from roughsql.sql.syntax import Expr, Query


class Clauses:
    """Named, and not nested, so a statement grows with the number of steps and no faster."""

    def __init__(self) -> None:
        self.queries: dict[str, Query] = {}
        self._fenced: set[str] = set()

    def add(self, name: str, query: Query, *, fenced: bool = False) -> exp.Table:
        """A fenced query is planned alone, and so in the same way in every statement."""
        self.queries[name] = query
        if fenced:
            self._fenced.add(name)
        return q.table(name)

    def read(self, name: str) -> bool:
        """Whether some clause reads this table."""
        return any(name in _tables(query) for query in self.queries.values())

    def prefixed(self, tree: Expr) -> Expr:
        """The tree after a WITH of the clauses that it needs."""
        if not self.queries or not isinstance(tree, Query):
            return tree
        needed, clauses = _tables(tree), []
        for name, query in reversed(self.queries.items()):
            if name in needed:
                needed |= _tables(query)
                alias = exp.TableAlias(this=exp.to_identifier(name))
                clauses.append(
                    exp.CTE(this=query, alias=alias, materialized=name in self._fenced or None)
                )
        if not clauses:
            return tree
        tree = tree.copy()
        own = tree.args.get("with_") or exp.With()
        own.set("expressions", [*reversed(clauses), *own.expressions])
        tree.set("with_", own)
        return tree


def _tables(tree: Expr) -> set[str]:
    return {table.name for table in tree.find_all(exp.Table)}
