"""`roughsql.check`."""

from os import PathLike
from pathlib import Path
from typing import Any

from roughsql.api.dry_run import with_dry_run
from roughsql.api.inspection import inspect
from roughsql.api.job import opened
from roughsql.errors import InputError
from roughsql.options import Preparing, Searching
from roughsql.outputs.files import check_output
from roughsql.report.check import Check
from roughsql.search.methods import model_for
from roughsql.sources.lineage import files_read
from roughsql.table.binning import Binning
from roughsql.table.prepare import prepare


@with_dry_run
def check(
    source: Any,
    decision: str | None = None,
    *,
    output: str | PathLike[str] | None = None,
    replace: bool = False,
    **options: Any,
) -> Check:
    """Find how far the columns decide `decision`, which rows conflict, and which columns look odd.

    `source` and `options` are those of `reduce`, without the options of its methods. Numbers are
    compared as they are, unless `bins` is given. `output` is a file to which the conflicting rows
    are written, with all their columns and a number for each conflict. With `method` set to nrs,
    vpnrs, maxnrs or nmcbrs (and `delta`, `beta`, `time_limit`), the regions are that model's.

    >>> result = roughsql.check("claims.csv", decision="fraud")  # doctest: +SKIP
    >>> result.boundary, result.core, result.suspects  # doctest: +SKIP
    """
    options["decision"] = decision
    preparing = Preparing.take(options)
    if preparing.keep:
        raise InputError("--keep doesn't apply to check. To choose columns, pass --columns.")
    binning = Binning.parse(preparing.bins, default="none")
    path = None if output is None else Path(output)
    model = None
    given = {name: options.pop(name, None) for name in Searching.names()}
    if any(value is not None for value in given.values()):
        from roughsql.api.check_neighborhoods import neighborhood_regions

        model = model_for(Searching.take(given), preparing)
    with opened(source, options, Preparing, Searching) as (data, workspace):
        if path is not None:
            check_output(path, replace, files_read(data))
        table = prepare(data, preparing)
        regions = neighborhood_regions(table, model, path, workspace) if model else None
        return inspect(table, binning, path, workspace, regions)
