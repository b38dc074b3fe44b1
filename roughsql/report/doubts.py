"""What a reader should know before trusting the default answer, as sentences."""

from collections.abc import Sequence

from roughsql.errors import listed
from roughsql.report.blocks import amount, rows_text
from roughsql.report.findings import MANY_COPIES, identifier_doubts, score_text
from roughsql.search.auto.answer import Answer
from roughsql.table.decision_table import DecisionTable
from roughsql.table.doubts import Doubts

MOST_GIVEAWAYS = 3
"""Where more columns each give the outcome away, the table is merely an easy one."""


def doubts_of(found: Answer) -> list[str]:
    table = found.study.table
    lines = [*_leak(found), *table_doubts(table, found.doubts)]
    if found.wild:
        low, high = map(amount, found.study.outcome.limits)
        lines.append(
            f"{table.decision} is wild in {rows_text(found.wild)}. The search and R² take those"
            f" values as if they were within {low} to {high}."
        )
    return lines


def table_doubts(table: DecisionTable, doubts: Doubts) -> list[str]:
    lines = []
    if doubts.counts:
        lines.append(
            f"{doubts.counts} looks like a count of rows. If it is, pass --weight {doubts.counts}."
        )
    if doubts.codes:
        lines.append(
            f"Treated as numbers, but may be codes: {listed(doubts.codes)}. If so, pass --nominal"
            f" {','.join(doubts.codes[:3])}."
        )
    if doubts.copies >= MANY_COPIES * table.rows:
        lines.append(
            f"About {doubts.copies / table.rows:.0%} of the rows are copies of others. Copies were"
            " held out together, so they don't flatter these figures."
        )
    return lines + identifier_doubts(table)


def giveaway_lines(names: Sequence[str], decision: str) -> list[str]:
    """For a report that hasn't tried to do without these columns."""
    if not 0 < len(names) <= MOST_GIVEAWAYS:
        return []
    return [
        f"Possible leak: {listed(names)} alone {'each give' if names[1:] else 'gives'} {decision}"
        f" away. If that isn't known beforehand, pass --exclude {','.join(names)}."
    ]


def _leak(found: Answer) -> list[str]:
    if found.leak is None:
        return []
    table, leak = found.study.table, found.leak
    names = table.names(found.giveaways)
    gives, it = ("gives", "it") if len(names) == 1 else ("each give", "them")
    if leak.columns and leak.quality:
        without = f"{listed(table.names(leak.columns), 12)} ({score_text(leak.quality)})"
    else:
        without = "no signal"
    return [
        f"Likely leak: {listed(names)} alone {gives} {table.decision} away. If that isn't known"
        f" beforehand, pass --exclude {','.join(names)}.",
        f"Without {it}: {without}.",
    ]
