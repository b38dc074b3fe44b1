"""What a reader should know before trusting the default answer, as sentences."""

from collections.abc import Sequence

from roughsql.errors import listed
from roughsql.learn.auto.answer import Answer
from roughsql.learn.study import Study
from roughsql.report.evidence import rows_lines, wild_lines
from roughsql.report.findings import identifier_doubts, score_text
from roughsql.table.doubts import Doubts

MOST_GIVEAWAYS = 3
"""Where more columns each give the outcome away, the table is merely an easy one."""
EXACT = 0.02
"""A leak is a record of the outcome, and leaves no more of a guess's errors. A measurement does."""


def doubts_of(found: Answer) -> list[str]:
    study, wild = found.study, wild_lines(found.study, found.choice.kept.predictions)
    return [*_leak(found), *table_doubts(study, found.doubts), *wild]


def table_doubts(study: Study, doubts: Doubts) -> list[str]:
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
    return [*lines, *rows_lines(study), *identifier_doubts(study.table)]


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
        without = f"{listed(table.names(leak.columns), 12)}, with {score_text(leak.quality)}"
        without += ", which could be chance" * (not leak.quality.signal)
    else:
        without = "no signal"
    said = f"Likely leak: {listed(names)} alone {gives} {table.decision} away"
    guess = max((label.rows / table.rows for label in table.labels), default=0.0)
    if all(x is not None and 1 - x > EXACT * (1 - guess) for x in found.giveaways.values()):
        said = f"Unusually strong: {listed(names)} alone nearly {gives} {table.decision} away"
    return [
        f"{said}. If that isn't known beforehand, pass --exclude {','.join(names)}.",
        f"Without {it}: {without}.",
    ]
