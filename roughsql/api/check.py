"""`roughsql.check`."""

from typing import Any, Unpack, overload

from roughsql.api.dry_run import plan
from roughsql.api.inspection import inspect
from roughsql.api.job import Request
from roughsql.api.keywords import Column, ForCheck, Off, On
from roughsql.api.signatures import public
from roughsql.io.outputs.destinations import Destinations
from roughsql.learn.methods import model_for
from roughsql.report.check import Check
from roughsql.report.dry_run import DryRun
from roughsql.table.binning import Binning
from roughsql.table.prepare import prepare


@overload
def check(
    source: Any, decision: Column = None, *, dry_run: Off = False, **options: Unpack[ForCheck]
) -> Check: ...
@overload
def check(
    source: Any, decision: Column = None, *, dry_run: On, **options: Unpack[ForCheck]
) -> DryRun: ...
@overload
def check(
    source: Any, decision: Column = None, *, dry_run: bool, **options: Unpack[ForCheck]
) -> Check | DryRun: ...
@public
def check(
    source: Any, decision: Column = None, *, dry_run: bool = False, **options: Unpack[ForCheck]
) -> Check | DryRun:
    """Find how far the columns decide `decision`, which rows conflict, and which columns look odd.

    `source` and `options` are those of `reduce`, without the options of its methods. Numbers are
    compared as they are, unless `bins` is given. `output` is a file to which the conflicting rows
    are written, with all their columns and a number for each conflict. With `method` set to nrs,
    vpnrs, maxnrs or nmcbrs (and `delta`, `beta`, `time_limit`), the regions are that model's.

    >>> result = roughsql.check("claims.csv", decision="fraud")  # doctest: +SKIP
    >>> result.boundary, result.core, result.suspects  # doctest: +SKIP
    """
    request = Request.of(source, options, decision, dry_run)
    preparing = request.preparing
    binning = Binning.parse(preparing.bins, default="none")
    model = None
    if options["method"] is not None or request.searching.given():
        from roughsql.api.check_neighborhoods import neighborhood_regions

        model = model_for(request.searching, preparing)
    with request.opened(shows_rows=True) as (data, workspace):
        output = Destinations(workspace, options["replace"], data).rows(options["output"])
        if dry_run:
            return plan(request, data, workspace)
        table = prepare(data, preparing)
        table.require_classes("check")
        table.require_whole_weights("check")
        regions = neighborhood_regions(table, model, output, workspace) if model else None
        return inspect(table, binning, output, workspace, regions)
