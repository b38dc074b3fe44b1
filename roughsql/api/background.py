"""What a report needs to know beyond its result. It is counted here, since reports run no SQL."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from roughsql.io.sources.fields import Kind
from roughsql.learn.census import take_census
from roughsql.learn.drivers import Drivers
from roughsql.learn.marginals import Marginals
from roughsql.learn.power import faintest_effect
from roughsql.learn.sample import Sample
from roughsql.models.metrics.predictions import Prediction
from roughsql.report import notes
from roughsql.report.phrases import Outcome, Wording
from roughsql.sql import syntax as q
from roughsql.table.concepts.condition import Condition
from roughsql.table.concepts.findings import Findings, Quality
from roughsql.table.copies import copied_share
from roughsql.table.decision_table import DecisionTable, value
from roughsql.table.scans import group_columns


def notes_on(
    sample: Sample,
    is_clear: bool,
    quality: Quality | None = None,
    predictions: Sequence[Prediction] = (),
) -> list[str]:
    """Of which rows a result speaks, and unless it `is_clear`, how small an effect could show."""
    found, drawn = notes.case_notes(sample), sample.drawn
    counted, is_exact = _countable(sample)
    if sample.folds.copies >= notes.MANY_COPIES * drawn.rows and not (drawn.group or drawn.weight):
        found.append(notes.copies_note(copied_share(counted), is_exact))
    found += notes.wild_notes(sample, predictions)
    if not is_clear:
        found.append(notes.faintest_note(sample, *faintest_effect(sample, quality)))
    return found


def outcome_of(sample: Sample, usual: float, is_asked: bool = False) -> Outcome:
    table = sample.table
    shares = {
        name: x.rows / table.rows for name, x in zip(sample.labels, table.labels, strict=True)
    }
    return Outcome(table.decision, sample.label, usual, shares, is_asked)


def findings_of(sample: Sample, columns: Sequence[int]) -> Findings:
    """How the outcome moves with each of these columns."""
    drivers = Drivers.of(Marginals.of(sample), dict.fromkeys(columns, 1.0))
    census = take_census(sample, drivers.concepts)
    usual = census.counts(census.of[()]).rate(sample.label)
    return Findings(sample.label, usual, None, drivers.counted(census))


def leak_notes_on(sample: Sample, used: Iterable[str], quality: Quality | None) -> list[str]:
    """Of the columns that a model uses. One that is nearly perfect says so in its own report."""
    if not (quality and quality.signal) or quality.value >= notes.NEARLY_PERFECT:
        return []
    marginals = Marginals.of(sample)
    names = [name for name in used if marginals.gives_away(sample.axis(name).column)]
    return notes.giveaway_notes(names, sample.table.decision)


def wording_for(sample: Sample, conditions: Iterable[Condition]) -> Wording:
    """Counts the categories of the columns whose conditions list several, or all but some."""
    names = {x.column for x in conditions if x.kind is Kind.NOMINAL and (x.negated or x.values[1:])}
    table, is_whole = _countable(sample)
    cells = {k: value(k) for k, x in enumerate(table.attributes) if x.name in names}
    found = group_columns(
        table.engine, table.relation, table.rows, cells, aggregates=[q.total(q.col("w"))]
    )
    categories = defaultdict(list)
    for column, category, _ in sorted(found, key=lambda row: (-row[2], row[1])):
        categories[table.attributes[column].name].append(category)
    return Wording(dict(categories), names if is_whole else ())


def _countable(sample: Sample) -> tuple[DecisionTable, bool]:
    """The rows to count on, and whether they are all. A warehouse would bill for another scan."""
    if sample.is_sampled and sample.table.engine.is_local:
        return sample.table, True
    return sample.drawn, not sample.is_sampled
