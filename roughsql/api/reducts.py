"""`roughsql.reducts`."""

from typing import Any, Unpack, cast, overload

from roughsql.api.dry_run import plan
from roughsql.api.job import Request
from roughsql.api.keywords import MOST_LISTED_REDUCTS, Column, ForReducts, Off, On
from roughsql.api.signatures import public
from roughsql.deadline import Deadline
from roughsql.errors import InputError
from roughsql.options import EQUAL, Comparing
from roughsql.report.dry_run import DryRun
from roughsql.report.reducts import Reducts
from roughsql.rough.exact.method import Exact
from roughsql.rough.exact.reducts import list_reducts
from roughsql.rough.method import Task
from roughsql.rough.relations.method import Related, binning_under, checked
from roughsql.rough.selection import Objective
from roughsql.table.prepare import prepare

SORTS = ("size", "granules", "cost")


@overload
def reducts(
    source: Any, decision: Column = None, *, dry_run: Off = False, **options: Unpack[ForReducts]
) -> Reducts: ...
@overload
def reducts(
    source: Any, decision: Column = None, *, dry_run: On, **options: Unpack[ForReducts]
) -> DryRun: ...
@overload
def reducts(
    source: Any, decision: Column = None, *, dry_run: bool, **options: Unpack[ForReducts]
) -> Reducts | DryRun: ...
@public
def reducts(
    source: Any, decision: Column = None, *, dry_run: bool = False, **options: Unpack[ForReducts]
) -> Reducts | DryRun:
    """List every reduct, and the core.

    `sort` is "size", "granules" or "cost", which needs `costs` and is the default with them.
    `limit` finds only the first so many in that order. `source` and `options` are those of
    `reduce`; of its methods' options, `costs`, `time_limit` and `relation` apply.

    >>> result = roughsql.reducts("zoo.csv", sort="granules")  # doctest: +SKIP
    >>> result.reducts[0], result.core, result.complete  # doctest: +SKIP
    """
    request = Request.of(source, options, decision, dry_run)
    preparing, searching = request.preparing, request.searching
    sort, limit = options["sort"], options["limit"]
    comparing = checked(Comparing.of(options))
    binning = binning_under(comparing, preparing.bins)
    time_limit = Deadline(searching.time_limit).seconds
    if sort is None:
        sort = "size" if searching.costs is None else "cost"
    if sort not in SORTS:
        raise InputError(f"--sort takes size, granules or cost, not {sort!r}.")
    if sort == "cost" and searching.costs is None:
        raise InputError("--sort cost needs --costs, a table of attribute,cost.")
    exact = Exact("reducts", cast(Objective, sort), searching.costs, time_limit)
    method = exact if comparing == EQUAL else Related.of(exact, comparing, searching)
    with request.opened() as (data, workspace):
        if dry_run:
            return plan(request, data, workspace)
        table = prepare(data, preparing)
        table.require_classes("reducts")
        table.require_whole_weights("reducts")
        task = Task(table, binning, method, workspace)
        found = list_reducts(task, method, limit or MOST_LISTED_REDUCTS, capped=limit is None)
        return Reducts.of(*found, comparing.relation)
