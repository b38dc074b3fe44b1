"""Running totals over a whole table, without moving the table to one partition.

Sort the rows into ranges, run through each range on its own, and add the totals of those before it.
"""

from itertools import accumulate

from sqlglot import exp

from roughsql.sql import syntax as q
from roughsql.sql.engines.base import Engine
from roughsql.sql.syntax import Query, Relation

PLACE_BITS = 33
"""A row's id is its partition's number, followed by this many bits for its place there."""
ID, PART, BEFORE = "roughsql_id", "roughsql_part", "roughsql_before"


def running_total(query: Query) -> exp.Window | None:
    """The ROW_NUMBER or SUM over all rows in order, if that is all there is to the query."""
    if {clause for clause, given in query.args.items() if given} != {"expressions", "from_"}:
        return None
    match [window for item in query.expressions for window in item.find_all(exp.Window)]:
        case [window] if window.args.get("order") and not window.args.get("partition_by"):
            return window if isinstance(window.this, exp.RowNumber | exp.Sum) else None
        case _:
            return None


def in_ranges(engine: Engine, query: Query) -> Relation:
    """Materialize a query that has a `running_total`. No two rows may tie in its order."""
    query = query.copy()
    window = running_total(query)
    assert window is not None
    rows, order = query.args["from_"].this, window.args["order"].expressions
    in_order = q.select([q.star()], rows, order=order)
    numbered = engine.materialize(q.select([q.star(), q.named(q.row_id(), ID)], in_order))

    part = q.shift_right(q.col(ID), PLACE_BITS)
    amount = window.this.this if isinstance(window.this, exp.Sum) else q.lit(1)
    totals = sorted(engine.fetch(q.grouped([part], [q.total(amount)], numbered)))
    before = list(accumulate((total for _, total in totals), initial=0))[:-1]
    starts = engine.constants(**{PART: [number for number, _ in totals], BEFORE: before})

    within = q.over(exp.Sum(this=amount), [q.col(PART)], [q.col(ID)])
    window.replace(exp.Paren(this=within + q.col(BEFORE)))
    own = exp.Star(except_=q.cols([ID, PART, BEFORE]))
    items = [own if item.is_star else item for item in query.expressions]
    try:
        return engine.materialize(
            q.select(items, numbered, q.join(starts, "s", part.eq(q.col(PART))))
        )
    finally:
        engine.drop(numbered)
