"""The table of methods: which options each takes, and where it lives."""

from collections.abc import Callable
from dataclasses import dataclass
from pkgutil import resolve_name

from roughsql.errors import InputError, unknown
from roughsql.options import Preparing, Searching
from roughsql.search.selection import Selection, Task
from roughsql.table.binning import Binning


@dataclass(frozen=True)
class Method:
    function: str
    """`module:name` under `roughsql.search`. Imported when used, to keep start-up quick."""
    options: tuple[str, ...]
    """The fields of `Searching` that apply, and `bins` if that does."""


FORWARD = Method("reduct:select_forward", ("bins", "tolerance", "sample"))
NEIGHBORHOOD = "neighborhood_methods:select_neighborhood"
"""Runs every method that is given --delta."""

METHODS = {
    "gain": FORWARD,
    "rslrs": FORWARD,
    "quickreduct": FORWARD,
    "entropy": FORWARD,
    "astar": Method("exact:select_exact", ("bins", "time_limit")),
    "shortest": Method("exact:select_exact", ("bins", "delta", "time_limit")),
    "cheapest": Method("exact:select_exact", ("bins", "costs", "delta", "time_limit")),
    "nrs": Method(NEIGHBORHOOD, ("delta",)),
    "vpnrs": Method(NEIGHBORHOOD, ("delta", "beta")),
    "maxnrs": Method(NEIGHBORHOOD, ("delta",)),
    "nmcbrs": Method(NEIGHBORHOOD, ("delta", "time_limit")),
    "test-cost": Method(NEIGHBORHOOD, ("costs", "delta", "rho")),
}


def check_options(searching: Searching, preparing: Preparing, *, tree: bool = False) -> Binning:
    """Refuse what can be refused before the table is read. A tree needs bins under any method."""
    if searching.method not in METHODS:
        raise unknown("method", searching.method, METHODS)
    allowed, subject = METHODS[searching.method].options, f"--method {searching.method}"
    searching.refuse_all_but(("method", *allowed), subject)
    if preparing.bins is not None and not tree:
        if "bins" not in allowed:
            raise InputError(f"--bins doesn't apply to {subject}, which reads raw numbers.")
        if searching.delta is not None:
            raise InputError("--bins doesn't apply with --delta, which compares raw numbers.")
    return Binning.parse(preparing.bins)


def select(task: Task) -> Selection:
    name = METHODS[task.options.method].function if task.options.delta is None else NEIGHBORHOOD
    function: Callable[[Task], Selection] = resolve_name(f"roughsql.search.{name}")
    return function(task)
