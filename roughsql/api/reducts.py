"""`roughsql.reducts`."""

from typing import Any, cast

from roughsql.api.dry_run import with_dry_run
from roughsql.api.job import opened
from roughsql.deadline import Deadline
from roughsql.errors import InputError
from roughsql.options import Preparing, Searching
from roughsql.report.reducts import Reducts
from roughsql.search.exact.listing import list_reducts
from roughsql.search.exact.method import Exact
from roughsql.search.method import Task
from roughsql.search.selection import Objective
from roughsql.table.binning import Binning
from roughsql.table.prepare import prepare

MOST_REDUCTS = 100_000
SORTS = ("size", "granules", "cost")


@with_dry_run
def reducts(
    source: Any,
    decision: str | None = None,
    *,
    sort: str | None = None,
    limit: int | None = None,
    **options: Any,
) -> Reducts:
    """List every reduct, and the core.

    `sort` is "size", "granules" or "cost", which needs `costs` and is the default with them.
    `limit` finds only the first so many in that order. `source` and `options` are those of
    `reduce`; of its methods' options, `costs` and `time_limit` apply.

    >>> result = roughsql.reducts("zoo.csv", sort="granules")  # doctest: +SKIP
    >>> result.reducts[0], result.core, result.complete  # doctest: +SKIP
    """
    options["decision"] = decision
    preparing, searching = Preparing.take(options), Searching.take(options)
    searching.refuse_all_but(("costs", "time_limit"), "reducts")
    binning = Binning.parse(preparing.bins)
    time_limit = Deadline(searching.time_limit).seconds
    if sort is None:
        sort = "size" if searching.costs is None else "cost"
    if sort not in SORTS:
        raise InputError(f"--sort takes size, granules or cost, not {sort!r}.")
    if sort == "cost" and searching.costs is None:
        raise InputError("--sort cost needs --costs, a table of attribute,cost.")
    if limit is not None and not (isinstance(limit, int) and 1 <= limit <= MOST_REDUCTS):
        raise InputError(f"--limit takes a number from 1 to {MOST_REDUCTS:,}, not {limit!r}.")
    method = Exact("reducts", cast(Objective, sort), searching.costs, time_limit)
    with opened(source, options, Preparing, Searching) as (data, workspace):
        task = Task(prepare(data, preparing), binning, method, workspace)
        return Reducts.of(list_reducts(task, limit or MOST_REDUCTS, capped=limit is None))
