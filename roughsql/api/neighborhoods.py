"""`roughsql.neighbors` and `roughsql.consistent_blocks`."""

from dataclasses import replace
from typing import Any, Unpack

from roughsql.api.job import Request
from roughsql.api.keywords import Column, ForBlocks, ForNeighbors
from roughsql.api.signatures import public
from roughsql.deadline import Deadline
from roughsql.learn.methods import NMCBRS, NRS, model_for
from roughsql.rough.neighborhood_search.reduct import load, refuse_too_many
from roughsql.rough.neighborhoods.blocks import exact_or_nothing
from roughsql.rough.neighborhoods.radius import choose_delta
from roughsql.rough.neighborhoods.rows import NamedRows
from roughsql.table.prepare import prepare


@public
def neighbors(
    source: Any, decision: Column = None, **options: Unpack[ForNeighbors]
) -> dict[Any, list[Any]]:
    """Each row's neighborhood: the rows within `delta` of it, itself included.

    A row is known by its value in the column `key`, or else by its position, from 0. Distances are
    those of `reduce`, over the same columns; choose some with `columns=`.
    """
    rows, radius = _rows(Request.of(source, options, decision), NRS.name, options["key"])
    return rows.neighborhoods(radius)


@public
def consistent_blocks(
    source: Any, decision: Column = None, **options: Unpack[ForBlocks]
) -> list[list[Any]]:
    """Every maximal set of rows that are all within `delta` of each other, the largest first.

    The arguments are those of `neighbors`. There can be exponentially many blocks: after
    `time_limit` seconds (default 60) this raises InputError rather than return only some.
    """
    rows, radius = _rows(Request.of(source, options, decision), NMCBRS.name, options["key"])
    deadline = Deadline(options["time_limit"])
    with exact_or_nothing(deadline, radius):
        return rows.consistent_blocks(radius, deadline)


def _rows(request: Request, model: str, key: Column) -> tuple[NamedRows, float]:
    preparing = request.preparing.without(key)
    method = model_for(replace(request.searching, method=model), preparing)
    with request.opened(shows_rows=True) as (data, _):
        table = prepare(data, preparing)
        table.require_classes("a neighborhood")
        table.require_whole_weights("a neighborhood")
        refuse_too_many(table, method, table.relation, "rows")
        delta = choose_delta(load(table, method)) if method.delta is None else method.delta
        return NamedRows.of(table, key), delta
