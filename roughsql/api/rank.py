"""`roughsql.rank`."""

from typing import Any, Unpack, overload

from roughsql.api.dry_run import plan
from roughsql.api.job import Request
from roughsql.api.keywords import Column, ForRank, Off, On
from roughsql.api.signatures import public
from roughsql.errors import unknown
from roughsql.report.dry_run import DryRun
from roughsql.report.ranking import RankedColumn, Ranking
from roughsql.search.greedy.method import Greedy
from roughsql.search.methods import METHODS, method_for
from roughsql.search.ranking import rank_columns
from roughsql.table.binning import Binning
from roughsql.table.coded import code_table
from roughsql.table.prepare import prepare
from roughsql.table.sample import DEFAULT_SAMPLE, draw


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
    """Rank the columns by their importance in many approximate reducts.

    Each reduct is found on a random part of the rows and columns, among shuffled copies of the
    columns, whose importance is the yardstick for chance. `options` are those of `reduce` that
    prepare the table, a forward `method`, and a numeric `tolerance`.
    """
    request = Request.of(source, options, decision, dry_run)
    preparing, searching = request.preparing, request.searching
    reducts, seed = options["reducts"], options["seed"]
    method = method_for(searching, preparing, full=True)
    if not isinstance(method, Greedy):
        forward = [name for name, other in METHODS.items() if isinstance(other, Greedy)]
        raise unknown("method", method.name, forward, "rank")
    binning = Binning.parse(preparing.bins)
    with request.opened() as (data, workspace):
        if dry_run:
            return plan(request, data, workspace)
        table = prepare(data, preparing)
        table.require_classes("rank")
        table.require_whole_weights("rank")
        sample = draw(code_table(table, binning), DEFAULT_SAMPLE, seed)
        tolerance = None if searching.tolerance is None else float(method.tolerance)
        tallies, copies = rank_columns(sample, method.criterion, reducts, tolerance, seed)
    best = max(copies, key=lambda tally: tally.importance)
    ranked = [
        RankedColumn(name, tally.importance, tally.frequency, tally.importance > best.importance)
        for name, tally in zip(table.names(table.columns), tallies, strict=True)
    ]
    return Ranking(
        method=method.name,
        decision=table.decision,
        rows=table.rows,
        reducts=reducts,
        seed=seed,
        ranking=sorted(ranked, key=lambda entry: -entry.importance),
        yardstick=best.importance,
        yardstick_frequency=best.frequency,
        set_aside=dict(table.set_aside),
    )
