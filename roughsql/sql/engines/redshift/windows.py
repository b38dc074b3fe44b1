"""A running total in Redshift needs a frame, and the only frames are of ROWS, which part ties."""

from sqlglot import UnsupportedError, exp

from roughsql.sql import syntax as q
from roughsql.sql.syntax import Expr


def frame_running_totals(statement: Expr) -> None:
    """Rows that tie get the greatest of their totals by rows, as no summand is ever negative.

    SELECT SUM(w) OVER (ORDER BY v) FROM x AS t becomes
    SELECT MAX(n) OVER (PARTITION BY v) FROM (SELECT *, SUM(w) OVER (ORDER BY v ROWS …) AS n …) AS t
    """
    for place, select in enumerate(list(statement.find_all(exp.Select))):
        windows = [w for w in select.find_all(exp.Window) if _runs(w) and w.parent_select is select]
        if not windows:
            continue
        if select.args.get("joins") or select.args.get("group"):
            raise UnsupportedError("a running total beside a join or a grouping")
        totals = {f"roughsql_total_{place}_{n}": window for n, window in enumerate(windows)}
        for name, window in totals.items():
            keys = [
                *window.args["partition_by"],
                *(o.this for o in window.args["order"].expressions),
            ]
            window.replace(q.over(q.maximum(q.col(name)), [key.copy() for key in keys]))
            frame = {"start": "UNBOUNDED", "start_side": "PRECEDING", "end": "CURRENT ROW"}
            window.set("spec", exp.WindowSpec(kind="ROWS", **frame))
        inner = exp.Select(expressions=[q.star(), *map(q.named, totals.values(), totals)])
        for clause in ("from_", "where"):
            inner.set(clause, select.args.pop(clause, None))
        select.set("from_", exp.From(this=q.aliased(inner, inner.args["from_"].alias_or_name)))
        for star in select.expressions:
            if isinstance(star, exp.Star):
                star.set("except_", q.cols(totals))


def _runs(window: exp.Window) -> bool:
    return isinstance(window.this, exp.Sum) and bool(window.args.get("order"))
