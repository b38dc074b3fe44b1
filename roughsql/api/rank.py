"""`roughsql.rank`."""

from typing import Any

from roughsql.api.dry_run import with_dry_run
from roughsql.api.job import opened
from roughsql.errors import InputError, unknown
from roughsql.options import Preparing, Searching
from roughsql.report.ranking import RankedColumn, Ranking
from roughsql.search.greedy.method import Greedy
from roughsql.search.methods import METHODS, method_for
from roughsql.search.ranking import rank_columns
from roughsql.table.binning import Binning
from roughsql.table.coded import code_table
from roughsql.table.prepare import prepare
from roughsql.table.sample import DEFAULT_SAMPLE, draw

MOST_REDUCTS = 1000


@with_dry_run
def rank(
    source: Any, decision: str | None = None, *, reducts: int = 40, seed: int = 0, **options: Any
) -> Ranking:
    """Rank the columns by their importance in many approximate reducts.

    Each reduct is found on a random part of the rows and columns, among shuffled copies of the
    columns, whose importance is the yardstick for chance. `options` are those of `reduce` that
    prepare the table, a forward `method`, and a numeric `tolerance`.
    """
    options["decision"] = decision
    preparing, searching = Preparing.take(options), Searching.take(options)
    searching.refuse_all_but(("method", "tolerance"), "rank")
    preparing.refuse_all_but(set(Preparing.names()) - {"keep"}, "rank")
    method = method_for(searching, preparing)
    if not isinstance(method, Greedy):
        forward = [name for name, other in METHODS.items() if isinstance(other, Greedy)]
        raise unknown("method", method.name, forward, "rank")
    if (share := method.tolerance) == "auto":
        raise InputError("rank takes a number for --tolerance, not auto.")
    if not 2 <= reducts <= MOST_REDUCTS:
        raise InputError(f"--reducts takes a number from 2 to {MOST_REDUCTS:,}, not {reducts}.")
    binning = Binning.parse(preparing.bins)
    with opened(source, options, Preparing, Searching) as (data, _):
        table = prepare(data, preparing)
        sample = draw(code_table(table, binning), DEFAULT_SAMPLE, seed)
        tolerance = None if searching.tolerance is None else float(share)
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
