"""`roughsql.rank`."""

from dataclasses import replace
from typing import Any, Unpack, overload

from roughsql.api.background import notes_on
from roughsql.api.dry_run import plan
from roughsql.api.job import Request
from roughsql.api.keywords import Column, ForRank, Off, On
from roughsql.api.signatures import public
from roughsql.constants import CELLS_TO_CHOOSE_ON
from roughsql.errors import unknown
from roughsql.learn.auto.method import Auto
from roughsql.learn.design import Design
from roughsql.learn.methods import AUTO, METHODS, method_for
from roughsql.learn.ranking import rank_columns
from roughsql.options import Searching
from roughsql.report.dry_run import DryRun
from roughsql.report.notes import doubt_notes, identifier_notes
from roughsql.report.ranking import Ranking
from roughsql.rough.greedy.method import Greedy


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
        if dry_run:
            return plan(request, data, workspace, then=[])
        design = Design(data, preparing, sampling, workspace, CELLS_TO_CHOOSE_ON, seed=seed)
        found = rank_columns(design, method, options["reducts"])
        task = replace(design.task(found.sample.table), method=method)
        is_clear = any(x.importance > found.yardstick for x in found.standings)
        notes = [*doubt_notes(design.doubts(found.sample)), *notes_on(found.sample, is_clear)]
        return Ranking.of(task, found, seed, [*notes, *identifier_notes(task.table)])
