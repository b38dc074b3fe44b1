"""`roughsql.rank`."""

from dataclasses import replace
from typing import Any, Unpack, overload

from roughsql.api.background import findings_of, notes_on, outcome_of, wording_for
from roughsql.api.dry_run import plan
from roughsql.api.job import Request
from roughsql.api.keywords import Column, ForRank, Off, On
from roughsql.api.signatures import public
from roughsql.constants import CELLS_TO_CHOOSE_ON
from roughsql.errors import unknown
from roughsql.io.outputs.destinations import Destinations
from roughsql.learn.auto.method import Auto
from roughsql.learn.design import Design
from roughsql.learn.methods import AUTO, METHODS, method_for
from roughsql.learn.ranking import rank_columns
from roughsql.options import Searching
from roughsql.report.dry_run import DryRun
from roughsql.report.notes import doubt_notes, identifier_notes
from roughsql.report.ranking import Ranking
from roughsql.rough.greedy.method import Greedy

DESCRIBED = 20
"""The report says where the outcome is highest in so many columns, which fill a screen."""


@overload
def rank(
    source: Any, decision: Column = None, *, dry_run: Off = False, **options: Unpack[ForRank]
) -> Ranking: ...
@overload
def rank(
    source: Any, decision: Column = None, *, dry_run: On, **options: Unpack[ForRank]
) -> DryRun: ...
@overload
def rank(
    source: Any, decision: Column = None, *, dry_run: bool, **options: Unpack[ForRank]
) -> Ranking | DryRun: ...
@public
def rank(
    source: Any, decision: Column = None, *, dry_run: bool = False, **options: Unpack[ForRank]
) -> Ranking | DryRun:
    """Rank the columns by what each explains, alone and together with the others.

    The evidence is that of `reduce`: held-out rows. `options` are those of `reduce` that prepare
    the table and deal its folds.

    >>> roughsql.rank("churn.parquet", decision="churned").columns  # doctest: +SKIP
    """
    request = Request.of(source, options, decision, dry_run)
    preparing, seed = request.preparing, options["seed"]
    sampling = AUTO.given(Searching(sample=options["sample"]))
    method = method_for(replace(request.searching, sample=None), preparing)
    if not isinstance(method, Auto | Greedy):
        names = [name for name, other in METHODS.items() if isinstance(other, Auto | Greedy)]
        raise unknown("method", method.name, names, "rank")
    with request.opened() as (data, workspace):
        page = Destinations(workspace, options["replace"], data).text(options["html"], "HTML")
        if dry_run:
            return plan(request, data, workspace, then=["Count the drivers"])
        design = Design(data, preparing, sampling, workspace, CELLS_TO_CHOOSE_ON, seed=seed)
        found = rank_columns(design, method, options["reducts"])
        task = replace(design.task(found.sample.table), method=method)
        sample, importance = found.sample, [x.importance for x in found.standings]
        above = [column for column, x in enumerate(importance) if x > found.yardstick]
        findings = findings_of(sample, sorted(above, key=lambda x: -importance[x])[:DESCRIBED])
        notes = [*doubt_notes(design.doubts(sample)), *notes_on(sample, bool(above))]
        notes += identifier_notes(task.table)
        words = outcome_of(sample, findings.rate), wording_for(sample, findings.conditions())
        result = Ranking.of(task, found, seed, notes, findings.drivers, *words)
        if page is not None:
            page.write(result.to_html())
        return result
