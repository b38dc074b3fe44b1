"""What a reader should know before trusting a result, and what an analyst can do about it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from roughsql.errors import listed
from roughsql.models.metrics.predictions import Prediction
from roughsql.models.metrics.quality import quality_of
from roughsql.report.document import Note
from roughsql.report.numbers import MOST_NAMES, amount, plural, rows_text, series, told_apart
from roughsql.report.phrases import Outcome, quoted
from roughsql.report.related import matches_of, related_notes
from roughsql.table.concepts.findings import Evidence, Quality
from roughsql.table.decision_table import DecisionTable
from roughsql.table.doubts import Doubts
from roughsql.table.folds import Folds

if TYPE_CHECKING:
    from roughsql.learn.sample import Sample

MOST_GIVEAWAYS = 3
"""Where more columns each give the outcome away, the table is merely an easy one."""
EXACT = 0.02
"""A leak is a record of the outcome, and leaves no more of a guess's errors. A measurement does."""
NEARLY_PERFECT = 0.99
"""A model with this AUC or R², from one column, may rest on a leak. This stands in for the test in
`table/leaks.py` where only a model's figures are at hand, and its drivers' groups are too few."""
POSSIBLE_LEAK = "Possible leak."
MANY_COPIES = 0.02
"""A smaller share of copied rows changes no figure that is shown."""
NOTICEABLE = 0.05
"""Wild values are said to lower an R² if it would be so much higher without them."""


def leak_notes(names: Sequence[str], decision: str, head: str, then: str) -> list[str]:
    """`then` says what follows for this report."""
    if not names:
        return []
    gives, is_, it = ("each give", "are", "They") if names[1:] else ("gives", "is", "It")
    caution = (
        f"{series(names)} alone {gives} {decision} away, or nearly. {it} may be recorded only"
        f" after {decision} is known, and so be of no use to predict it. {then}"
    )
    advice = f"If {series(names)} {is_} not known beforehand, pass --exclude {','.join(names)}."
    return [Note.of(caution, advice, head)]


def leak_head(accuracies: Sequence[float | None], baseline: float | None) -> str:
    """`accuracies` are those of each suspect alone, and None for a number."""
    is_exact = any(x is None or 1 - x <= EXACT * (1 - (baseline or 0)) for x in accuracies)
    return "Likely leak." if is_exact else "Unusually strong."


def model_leak_notes(names: Sequence[str], quality: Quality | None, outcome: Outcome) -> list[str]:
    """For a model that rests on these columns."""
    if not (quality and quality.signal and quality.value >= NEARLY_PERFECT):
        return []
    head = leak_head([quality.accuracy], outcome.baseline)
    return leak_notes(names, outcome.decision, head, "If so, fit the model again without it.")


def giveaway_notes(names: Sequence[str], decision: str) -> list[str]:
    """For a report that hasn't tried to do without these columns."""
    then = "Ask whoever keeps the table before you act on this."
    return leak_notes(names if len(names) <= MOST_GIVEAWAYS else [], decision, POSSIBLE_LEAK, then)


def doubt_notes(doubts: Doubts) -> list[str]:
    notes: list[str] = []
    if name := doubts.counts:
        caution = f"{name} looks like a count of rows, and wasn't used as one."
        advice = f"If {name} counts rows, pass --weight {name}."
        notes.append(Note.of(caution, advice, "These figures may be wrong."))
    if doubts.codes:
        notes.append(
            f"Treated as numbers, but may be codes: {listed(doubts.codes)}. If so, pass --nominal"
            f" {','.join(doubts.codes[:3])}."
        )
    return notes


def identifier_notes(table: DecisionTable) -> list[str]:
    """On the columns that name rows, or join them to other tables."""
    followed = [name for name, found in table.identifiers.items() if found.follows_label]
    lines = related_notes(matches_of(table.source))
    if table.group and table.group.name in followed:
        followed.remove(table.group.name)
        lines.append(
            f"Set aside as an identifier, yet rows with the same {table.group.name} tend to agree"
            f" in {table.decision}. If it is a category, name it in --keep."
        )
    if followed:
        lines.append(
            f"Set aside as an identifier, yet {table.decision} follows it: {listed(followed)}. The"
            " rows may be sorted by it. If it is a measurement, name it in --keep."
        )
    return lines


def faintest_note(sample: "Sample", low: float, high: float) -> Note:
    """For a result that isn't clear."""
    apart = " and ".join(told_apart(low, high, sample.label is not None))
    what = f"with averages of {apart}"
    if sample.label is not None:
        what = f"where {sample.table.decision} is {quoted(sample.label)} at rates of {apart}"
    caution = (
        f"These rows could have shown a column that parts them into halves {what}. A smaller"
        " effect may have been missed."
    )
    return Note.of(caution, "A larger --sample can show a smaller effect." * sample.is_sampled)


def case_notes(sample: "Sample") -> list[str]:
    """Where several rows are one person's, or the like."""
    folds, table, drawn = sample.folds, sample.table, sample.drawn
    if not drawn.group:
        return []
    counted = "Averages" if table.numeric else "Rates"
    name, known = drawn.group.name, table.identifiers.get(drawn.group.name)
    count = f"{'about ' * bool(drawn.shared)}{folds.groups:,}"
    if sample.is_sampled:
        count = f"about {known.values:,}" if known else f"at least {folds.groups:,}"
    if drawn.shared:
        caution = (
            f"The rows seem to be those of {count} cases, such as people, since they agree in"
            f" {listed(drawn.shared, 5)}. Each case was held out whole, so the figures are for new"
            f" cases. {counted} count rows."
        )
        return [Note.of(caution, "If a column names the cases, pass it to --group.")]
    caution = f"{counted} count rows, and the rows are those of {count} values of {name}."
    if not (table.time and known):
        return [Note.of(caution)]
    advice = f"To test on new values of {name} alone, add --group {name}."
    return [Note.of(f"{caution} Those that came back are in the figures.", advice)]


def copies_note(share: float, is_exact: bool) -> Note:
    """A sample parts most copies from their originals, so it shows too few."""
    return Note.of(
        f"{'' if is_exact else 'At least '}{share:.0%} of the rows repeat another in every column"
        " that was used. Such rows were held out together, so they don't flatter these figures."
    )


def wild_notes(sample: "Sample", predictions: Sequence[Prediction]) -> list[str]:
    """Where a few values of a number account for much of a model's errors."""
    low, high = sample.outcome.limits
    usual = [x for x in predictions if low <= x.actual <= high]
    if not sample.table.numeric or len(usual) in (0, len(predictions)):
        return []
    every, without = (quality_of(some, None, Evidence.NONE) for some in (predictions, usual))
    if without.value < max(every.value, 0) + NOTICEABLE:
        return []
    caution = (
        f"{sample.table.decision} is outside {amount(low)} to {amount(high)} in"
        f" {rows_text(round(every.rows - without.rows))} of those held out. They count in full in"
        f" R² and in the averages. On the others, R² is {without.value:.2f}."
    )
    return [Note.of(caution)]


def constraint_notes(sample: "Sample", columns: Sequence[int]) -> list[str]:
    """For the columns whose --monotone costs much."""
    toward = sample.table.decision + (f" = {sample.label}" if sample.label else "")
    return [
        f"--monotone costs much for {name}: in many rows, {toward} moves the other way with it."
        for name in sample.table.names(columns)
    ]


def folds_text(folds: Folds, count: int) -> str:
    """`10 stratified folds, keeping each customer_id together`."""
    table = folds.table
    if table.time:
        return f"{plural(count, 'period')} of {table.time.name}, each predicted from those before"
    text = plural(count, "stratified fold")
    if table.group:
        return f"{text}, keeping each {'case' if table.shared else table.group.name} together"
    return f"{text}, keeping copies together" if folds.copies >= MANY_COPIES * table.rows else text


def rows_note(rows: float, unlabelled: int = 0, sample: int | None = None, how: str = "") -> str:
    """Which rows a result is from. `how` they were held out, if any were."""
    text = f"From {rows_text(rows)}"
    text += f" ({unlabelled:,} more have no decision)" if unlabelled else ""
    text += f", searched on {sample:,} and counted on all" if sample else ""
    return f"{text}; tested on {how}." if how else f"{text}."


def set_aside_notes(set_aside: Mapping[str, str]) -> list[str]:
    by_reason = defaultdict(list)
    for name, reason in set_aside.items():
        by_reason[reason].append(name)
    return [f"Set aside ({why}): {listed(names, MOST_NAMES)}" for why, names in by_reason.items()]


def binned_notes(rule: str | None, binned: Mapping[str, int], most: int = MOST_NAMES) -> list[str]:
    names = listed((f"{name} ({count})" for name, count in binned.items()), most)
    return [f"Binned by {rule} (bins): {names}"] if binned else []


def usage_note(statements: int, scans: int, rows_fetched: int) -> str:
    """What a run asked of its engine. Only a warehouse counts scans."""
    scanned = f" {plural(scans, 'scan')} of the table," if scans else ""
    fetched = plural(rows_fetched, "row")
    return f"SQL: {plural(statements, 'statement')},{scanned} {fetched} fetched."
