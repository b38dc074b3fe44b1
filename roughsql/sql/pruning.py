"""Drops the columns that a statement doesn't use from the subqueries that it reads.

Engines do the same, but only after parsing and binding them. A statement with a branch for each of
m columns would otherwise spell out all m columns m times.
"""

from collections.abc import Callable, Iterable

from sqlglot import exp

from roughsql.sql.syntax import Expr, Relation, subquery

Pruner = Callable[[Iterable[Expr]], Relation]


def pruner(relation: Relation) -> Pruner:
    """A function from expressions to `relation` with just the columns that they read.

    For `a + 1`, `(SELECT x AS a, y AS b FROM t)` becomes `(SELECT x AS a FROM t)`.
    """
    select = relation.this
    if not isinstance(select, exp.Select) or select.is_star or not _keeps_each_row(select):
        return lambda expressions: relation
    items = {item.alias_or_name: item for item in select.expressions}
    source = select.args["from_"].this
    prune_source = pruner(source)
    clauses = [*(select.args.get("joins") or ()), *filter(None, [select.args.get("where")])]

    def prune(expressions: Iterable[Expr]) -> Relation:
        names = (column.name for node in expressions for column in node.find_all(exp.Column))
        kept = [items[name] for name in dict.fromkeys(names) if name in items]
        if not kept:
            return relation
        narrow = prune_source([*kept, *clauses])
        if narrow is not source:
            narrow.set("alias", source.args["alias"])
        parts = {"expressions": kept, "from_": exp.From(this=narrow)}
        return subquery(exp.Select(**(select.args | parts)))

    return prune


def _keeps_each_row(select: exp.Select) -> bool:
    given = {clause for clause, value in select.args.items() if value}
    return {"from_"} <= given <= {"expressions", "from_", "joins", "where"}
