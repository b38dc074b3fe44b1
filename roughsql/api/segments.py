"""`roughsql.segments`."""

from typing import Any, Unpack, overload

from roughsql.api.background import notes_on, wording_for
from roughsql.api.dry_run import plan
from roughsql.api.job import Request
from roughsql.api.keywords import Column, ForSegments, Off, On
from roughsql.api.signatures import public
from roughsql.constants import CELLS_TO_FIT_ON
from roughsql.io.outputs.destinations import Destinations
from roughsql.learn.design import Design
from roughsql.learn.methods import AUTO
from roughsql.learn.segments.covering import Wanted
from roughsql.learn.segments.find import find_segments
from roughsql.report.dry_run import DryRun
from roughsql.report.notes import doubt_notes, identifier_notes
from roughsql.report.segments import Segmentation
from roughsql.table.binning import Binning


@overload
def segments(
    source: Any, decision: Column = None, *, dry_run: Off = False, **options: Unpack[ForSegments]
) -> Segmentation: ...
@overload
def segments(
    source: Any, decision: Column = None, *, dry_run: On, **options: Unpack[ForSegments]
) -> DryRun: ...
@overload
def segments(
    source: Any, decision: Column = None, *, dry_run: bool, **options: Unpack[ForSegments]
) -> Segmentation | DryRun: ...
@public
def segments(
    source: Any, decision: Column = None, *, dry_run: bool = False, **options: Unpack[ForSegments]
) -> Segmentation | DryRun:
    """Find a few short, different rules where a label is commonest, or a number highest.

    `source` and the options that prepare it are those of `reduce`. With `lowest`, the rules say
    where the label is rarest or the number lowest. `output` is a file for them, and `html`
    one for the report.

    >>> found = roughsql.segments("claims.parquet", "fraud", label="yes")  # doctest: +SKIP
    >>> found.segments[0].conditions_sql  # doctest: +SKIP
    """
    request = Request.of(source, options, decision, dry_run)
    preparing, method, seed = request.preparing, AUTO.given(request.searching), options["seed"]
    Binning.parse(preparing.bins)
    wanted = Wanted(
        options["limit"], options["max_conditions"], options["min_rows"], options["lowest"]
    )
    with request.opened() as (data, workspace):
        files = Destinations(workspace, options["replace"], data)
        file, page = files.rows(options["output"]), files.text(options["html"], "HTML")
        if dry_run:
            return plan(request, data, workspace, then=["Count the segments"])
        design = Design(
            data, preparing, method, workspace, CELLS_TO_FIT_ON, method.label, seed=seed
        )
        found = find_segments(sample := design.draw(), wanted)
        wording = wording_for(sample, (x for one in found.segments for x in one.conditions))
        notes = [*doubt_notes(design.doubts(sample)), *notes_on(sample, bool(found.segments))]
        result = Segmentation.of(found, wording, [*notes, *identifier_notes(sample.table)])
        if file is not None:
            file.write_for_people(result.to_arrow())
        if page is not None:
            page.write(result.to_html())
        return result
