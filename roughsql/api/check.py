"""`roughsql.check`."""

from dataclasses import replace
from typing import Any, Unpack, overload

from roughsql.api.check_relations import relation_regions, with_each_row
from roughsql.api.dry_run import plan
from roughsql.api.inspection import classical_regions, inspect
from roughsql.api.job import Request
from roughsql.api.keywords import Column, ForCheck, Off, On
from roughsql.api.signatures import public
from roughsql.errors import InputError
from roughsql.io.outputs.destinations import Destinations
from roughsql.learn.methods import model_for
from roughsql.options import EQUAL, Comparing
from roughsql.report.check import Check
from roughsql.report.dry_run import DryRun
from roughsql.rough.granules.rows import Rows
from roughsql.rough.relations.method import checked, relate
from roughsql.rough.relations.regions import ThreeWay
from roughsql.table.binning import Binning
from roughsql.table.coded import code_table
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

    `relation` is tolerance, characteristic or dominance. `regions` is a file for every row with its
    region, and with `label`, its three-way decision by the shares `accept` and `reject`.

    >>> result = roughsql.check("claims.csv", decision="fraud")  # doctest: +SKIP
    >>> result.boundary, result.core, result.suspects  # doctest: +SKIP
    """
    request = Request.of(source, options, decision, dry_run)
    preparing, searching = request.preparing, replace(request.searching, label=None)
    binning, comparing = (
        Binning.parse(preparing.bins, default="none"),
        checked(Comparing.of(options)),
    )
    label, shares = options["label"], ThreeWay.of(options["accept"], options["reject"])
    is_by_row = label is not None or options["regions"] is not None or comparing != EQUAL
    model = model_for(searching, preparing) if searching.given() else None
    _refuse_mixed(options, comparing, is_by_row and model is not None)
    with request.opened(shows_rows=True) as (data, workspace):
        files = Destinations(workspace, options["replace"], data)
        output, each_row = files.rows(options["output"]), files.rows(options["regions"])
        page = files.text(options["html"], "HTML")
        if dry_run:
            return plan(request, data, workspace)
        table = prepare(data, preparing)
        table.require_classes("check")
        table.require_whole_weights("check")
        if model:  # First, so that a table which is too large is refused at once.
            from roughsql.api.check_neighborhoods import neighborhood_regions

            regions = neighborhood_regions(table, model, output, workspace)
        coded = code_table(table, binning)
        relation = relate(coded, comparing) if is_by_row else None
        workspace.progress.stage("Grouping the rows")
        rows = Rows.of(coded, table.columns)
        if relation and comparing != EQUAL:
            regions = relation_regions(relation, comparing, output)
        elif not model:
            regions = classical_regions(coded, rows, output, workspace)
        if relation:
            regions = with_each_row(regions, relation, label, shares, each_row)
        details = {"relation": comparing.relation} | regions.details
        result = inspect(coded, rows, replace(regions, details=details))
        if page is not None:
            page.write(result.to_html())
        return result


def _refuse_mixed(options: ForCheck, comparing: Comparing, on_neighborhoods: bool) -> None:
    if on_neighborhoods:
        raise InputError(
            "--relation, --regions and --label don't apply to neighborhoods. Leave them or --method"
            " out. --output writes a neighborhood model's boundary rows."
        )
    if options["label"] is None and (options["accept"], options["reject"]) != (None, None):
        raise InputError("--accept and --reject are shares of one label. Name it with --label.")
    if options["label"] is not None and comparing.relation == "dominance":
        raise InputError(
            "--label doesn't apply under dominance, which bounds each row's label instead. Leave"
            " it out, and see at_least and at_most in --regions FILE."
        )
