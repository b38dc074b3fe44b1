"""Runs the statements of `monitor`, and the one with which `predict` looks at its rows."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from sqlglot import exp

from roughsql.errors import InputError
from roughsql.io.sources.fields import Source
from roughsql.models.model import Ask, Model
from roughsql.models.monitoring.alerts import Alert, PeriodFigures, What, alerts
from roughsql.models.monitoring.columns import column_shifts
from roughsql.models.monitoring.outcome import outcome_of
from roughsql.models.monitoring.periods import periods_of
from roughsql.models.monitoring.quality import measured
from roughsql.models.monitoring.rules import rule_shifts
from roughsql.models.monitoring.verdict import Verdict, verdict_of
from roughsql.models.monitoring.watched import ALL, Watched
from roughsql.models.reading import source_cells
from roughsql.models.scoring import Scored, with_steps
from roughsql.sql import syntax as q
from roughsql.table.concepts.cell import Cell
from roughsql.table.weights import Weights, read_weights

MOST_LABELS_RANKED = 100
"""Each label's probability is a column. With more labels, only one is ranked."""
EXAMPLES = 3


@dataclass(frozen=True)
class Watch:
    overall: PeriodFigures
    periods: Mapping[str, PeriodFigures]
    """In order. Empty without --by."""
    alerts: list[Alert]
    """Their periods are places in `periods`."""
    examples: Mapping[str, list[str]]
    """The commonest unseen values of each column that has an alert for them."""
    weight: float
    """The user's weight of one row of evidence."""
    least: float
    """The surprise that an alert takes."""
    verdict: Verdict


def watch(
    model: Model, source: Source, label: str | None, by: str | None, weight: str | None
) -> Watch:
    """`label` is that of lift and calibration, and None for a number."""
    engine, weights = source.engine, Weights()
    if weight is not None:
        source, weights = read_weights(source, source.field(weight), q.lit(1).eq(1))
        if weight == model.options.get("weight") and model.weighting_effect > 1:
            weights = _as_uneven(weights, model.weighting_effect, source)
    cells, outcome = source_cells(model, source), outcome_of(model, source)
    periods = None if by is None else periods_of(source, by)
    own = {"roughsql_outcome": outcome, "roughsql_period": periods.index if periods else None}
    rows = with_steps(engine, source.relation, [{name: x for name, x in own.items() if x}])
    ask = Ask(label, as_text=True, every_label=len(model.labels) <= MOST_LABELS_RANKED)
    scored = Scored.of(model, engine, rows, cells, ask, with_profile=True)
    outcome, period = (None if value is None else q.col(name) for name, value in own.items())
    watched = Watched(model, engine, scored, period, outcome, weights)

    engine.progress.stage("Counting the columns")
    columns = column_shifts(watched)
    if ALL not in columns or not columns[ALL].rows:
        raise InputError(f"{source.name} has no rows.")
    engine.progress.stage("Counting the rules")
    rules, qualities = rule_shifts(watched), measured(watched, label)
    figures = {x: PeriodFigures(*columns[x], rules[x], qualities.get(x)) for x in columns}
    raised, least = alerts(model, figures, by)
    tests = (x.group.condition for x in raised if x.what is What.UNSEEN and x.group)
    unseen = {test.column for test in tests if test and not test.missing}
    return Watch(
        figures[ALL],
        {name: figures[place] for place, name in enumerate(periods.names if periods else ())},
        raised,
        {x: _unseen_values(watched, source, x) for x in model.profile if x in unseen},
        weights.scale / weights.efficiency,
        least,
        verdict_of(model, figures[ALL], raised, least),
    )


def glance(
    model: Model, source: Source, cells: Mapping[str, Cell]
) -> tuple[dict[str, int], list[Alert]]:
    """In one statement, the rows with each status and the alerts for their columns."""
    scored = Scored.of(model, source.engine, source.relation, cells, Ask(), with_profile=True)
    shifts = column_shifts(Watched(model, source.engine, scored, scored.added["status"]))
    every = shifts.pop(ALL, None)
    raised = alerts(model, {ALL: PeriodFigures(*every)})[0] if every else []
    if source.has(model.options.get("weight")):
        # The profile is of weights, and these counts are of rows, so only new values compare.
        raised = [alert for alert in raised if alert.what is What.UNSEEN]
    return {status: round(some.rows) for status, some in shifts.items()}, raised


def _as_uneven(weights: Weights, effect: float, source: Source) -> Weights:
    """The weights, with no more evidence than so many training rows gave.

    A few rows may happen to lack the heavy ones, and so look more even than they were drawn.
    """
    totals = q.select([q.count(), exp.Sum(this=q.double(weights.w))], source.relation)
    [(rows, total)] = source.engine.fetch(totals)
    return replace(weights, efficiency=min(weights.efficiency, rows / effect / float(total)))


def _unseen_values(watched: Watched, source: Source, column: str) -> list[str]:
    [unseen] = (x.condition for x in watched.model.profile[column] if x.condition.negated)
    field = next(x for x in source.fields if x.name.lower() == column.lower())
    text, test = q.exact(q.text(field.raw)), watched.in_group(unseen)
    counts = [q.named(text, "x"), q.named(q.count(), "n")]
    counted = q.grouped(counts[:1], counts[1:], watched.scored.relation, where=test)
    order = [exp.Ordered(this=q.col("n"), desc=True), q.col("x")]
    commonest = q.select([q.col("x")], counted, order=order, limit=EXAMPLES)
    return [value for (value,) in watched.engine.fetch(commonest)]
