"""`roughsql.neighbors` and `roughsql.consistent_blocks`."""

from typing import Any

from roughsql.api.job import opened
from roughsql.deadline import Deadline
from roughsql.neighborhoods.blocks import exact_or_nothing
from roughsql.neighborhoods.rows import NamedRows
from roughsql.options import Preparing, Searching
from roughsql.search.methods import NMCBRS, NRS, model_for
from roughsql.search.neighborhood.reduct import load
from roughsql.table.prepare import prepare


def neighbors(
    source: Any,
    decision: str | None = None,
    *,
    delta: float | str = "auto",
    key: str | None = None,
    **options: Any,
) -> dict[Any, list[Any]]:
    """Each row's neighborhood: the rows within `delta` of it, itself included.

    A row is known by its value in the column `key`, or else by its position, from 0. Distances are
    those of `reduce`, over the same columns; choose some with `columns=`.
    """
    rows, radius = _rows(source, decision, Searching(NRS.name, delta=delta), key, options)
    return rows.neighborhoods(radius)


def consistent_blocks(
    source: Any,
    decision: str | None = None,
    *,
    delta: float | str = "auto",
    key: str | None = None,
    time_limit: float | None = None,
    **options: Any,
) -> list[list[Any]]:
    """Every maximal set of rows that are all within `delta` of each other, the largest first.

    The arguments are those of `neighbors`. There can be exponentially many blocks: after
    `time_limit` seconds (default 60) this raises InputError rather than return only some.
    """
    searching = Searching(NMCBRS.name, delta=delta, time_limit=time_limit)
    rows, radius = _rows(source, decision, searching, key, options)
    deadline = Deadline(time_limit)
    with exact_or_nothing(deadline, radius):
        return rows.consistent_blocks(radius, deadline)


def _rows(
    source: Any,
    decision: str | None,
    searching: Searching,
    key: str | None,
    options: dict[str, Any],
) -> tuple[NamedRows, float]:
    if key is not None:
        excluded = options.get("exclude") or ()
        options["exclude"] = [key, *([excluded] if isinstance(excluded, str) else excluded)]
    options["decision"] = decision
    preparing = Preparing.take(options)
    method = model_for(searching, preparing)
    with opened(source, options, Preparing) as (data, _):
        table = prepare(data, preparing)
        if table.rows > (limit := method.point_limit(len(table.columns), len(table.labels))):
            raise method.too_many(table.rows, limit)
        rows = NamedRows.of(table, key)
        return rows, method.radius(load(table, method)) if method.delta is None else method.delta
