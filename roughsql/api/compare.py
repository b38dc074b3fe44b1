"""`roughsql.compare`."""

from dataclasses import replace
from typing import Any, Unpack, overload

from roughsql.api.background import wording_for
from roughsql.api.job import Request
from roughsql.api.keywords import Column, ForCompare, Off, On
from roughsql.api.signatures import public
from roughsql.constants import CELLS_TO_FIT_ON
from roughsql.errors import InputError
from roughsql.io.outputs.destinations import Destinations
from roughsql.learn.compare.contributions import count_change
from roughsql.learn.compare.periods import find_periods
from roughsql.learn.compare.question import Question
from roughsql.learn.compare.search import Search
from roughsql.learn.design import Design
from roughsql.learn.methods import AUTO
from roughsql.learn.sample import AFFIRMATIVE
from roughsql.report.comparison import Comparison, comparison_notes
from roughsql.report.dry_run import DryRun
from roughsql.report.notes import doubt_notes
from roughsql.report.related import matches_of, related_notes
from roughsql.table.first_statements import Scan, expected_scans


@overload
def compare(
    source: Any, decision: Column = None, *, dry_run: Off = False, **options: Unpack[ForCompare]
) -> Comparison: ...
@overload
def compare(
    source: Any, decision: Column = None, *, dry_run: On, **options: Unpack[ForCompare]
) -> DryRun: ...
@overload
def compare(
    source: Any, decision: Column = None, *, dry_run: bool, **options: Unpack[ForCompare]
) -> Comparison | DryRun: ...
@public
def compare(
    source: Any, decision: Column = None, *, dry_run: bool = False, **options: Unpack[ForCompare]
) -> Comparison | DryRun:
    """Explain why a rate, a mean or a total differs between two periods or groups.

    `decision` is the metric, and `by` the column that tells the periods apart. The result has a few
    segments whose contributions add up to the change, each split into mix and rate.

    >>> why = roughsql.compare("visits.parquet", "converted", by="quarter")  # doctest: +SKIP
    >>> why.change, why.segments[0].conditions_sql  # doctest: +SKIP
    """
    if (by := options["by"]) is None:
        raise InputError("Say which column tells the periods apart, such as --by quarter.")
    request = Request.of(source, options, decision, dry_run)
    method, total = AUTO.given(request.searching), options["total"]
    # As a column that describes rows, --by is read whatever --columns and --exclude say.
    with replace(request, preparing=replace(request.preparing, time=by)).opened() as (
        data,
        workspace,
    ):
        page = Destinations(workspace, options["replace"], data).text(options["html"], "HTML")
        question = Question.of(data, request.preparing, by, method.label, total)
        if dry_run:
            return _plan(question)
        periods = find_periods(
            data,
            question.by,
            question.roles.kind(question.by),
            question.first_statement(),
            question.roles.decision.name,
            [options["before"], options["after"]],
        )
        label = AFFIRMATIVE if method.label is None else method.label
        label = label if periods.is_flag else None
        rows, preparing = question.narrowed(periods)
        design = Design(
            rows, preparing, method, workspace, CELLS_TO_FIT_ON, label, seed=options["seed"]
        )
        sample = design.draw()
        partition = (search := Search(sample, total)).partition(options["limit"])
        change = count_change(sample, partition, total)
        tests = [x for line in change.lines for x in line.conditions]
        wording, giveaways = wording_for(sample, tests), search.giveaways()
        notes = [
            *comparison_notes(sample, periods, total, giveaways),
            *doubt_notes(design.doubts(sample)),
        ]
        notes += related_notes(matches_of(data))
        result = Comparison.of(change, sample, periods, total, partition.set_aside, wording, notes)
        if page is not None:
            page.write(result.to_html())
        return result


def _plan(question: Question) -> DryRun:
    data, roles, first = question.source, question.roles, "Find the periods"
    scans = [Scan(first, [*dict.fromkeys([question.by.name, roles.decision.name])])]
    scans += [*expected_scans(data, roles, []), Scan("Count the segments", None)]
    scans.append(Scan("Measure the errors", None, "rows belong together"))
    statements = {first: data.engine.sql(question.first_statement())}
    return DryRun.of(data, roles, statements, [] if data.engine.is_local else scans, is_all=True)
