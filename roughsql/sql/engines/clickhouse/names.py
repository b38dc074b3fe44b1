"""Two ways in which ClickHouse would silently give a standard SELECT another meaning."""

from sqlglot import exp

from roughsql.sql import syntax as q
from roughsql.sql.syntax import Expr


def unshadowed(column: exp.Column) -> Expr:
    """An alias hides the column of the same name, throughout its SELECT. A qualified name is safe.

    `SELECT SUM(w) AS w, MAX(w) FROM x AS t` becomes `SELECT SUM(t.w) AS w, MAX(t.w) FROM x AS t`.
    """
    select = column.parent_select
    if column.table or select is None or not select.args.get("from_"):
        return column
    if "aliases" not in select.meta:
        select.meta["aliases"] = {item.alias for item in select.expressions}
    order = column.find_ancestor(exp.Order, exp.Select)
    means_alias = isinstance(order, exp.Order) and order.parent is select
    if column.name in select.meta["aliases"] and not means_alias:
        joined = (join.this for join in select.args.get("joins") or ())
        owner = next((j for j in joined if column.name in _names(j)), select.args["from_"].this)
        column.set("table", exp.to_identifier(owner.alias_or_name))
    return column


def nullable_side(join: exp.Join) -> Expr:
    """Where a LEFT JOIN finds no row it gives 0 or '', unless the column's type can hold NULL."""
    if join.side == "LEFT":
        side = join.this
        items = [q.named(q.call("toNullable", q.col(n, "t")), n) for n in _names(side)]
        join.set("this", q.aliased(q.select(items, side), side.alias))
    return join


def _names(relation: Expr) -> list[str]:
    """The columns of a relation that the planner made."""
    if isinstance(relation, exp.Values):
        return relation.alias_column_names
    if isinstance(relation, exp.Table):
        clauses = (c for c in relation.root().find_all(exp.CTE) if c.alias == relation.name)
        return next((_names(clause.this) for clause in clauses), [])
    if isinstance(relation, exp.Subquery | exp.Union):
        return _names(relation.this)
    if not isinstance(relation, exp.Select):
        return []
    names = [item.alias_or_name for item in relation.expressions if not item.is_star]
    if any(item.is_star for item in relation.expressions):
        for source in (relation.args["from_"], *(relation.args.get("joins") or ())):
            names += _names(source.this)
    return names
