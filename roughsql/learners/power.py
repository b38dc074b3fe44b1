"""How small an effect a study could have shown, for when it shows none."""

import math

from sqlglot import exp

from roughsql.learners.study import Study
from roughsql.learners.validation import clear_from, runs_of
from roughsql.queries import syntax as q

POWER = 0.84
"""The standard errors to spare, so that four such effects in five are found."""
LEARNING = 3.0
"""The nats that a model loses on held-out rows by having to estimate its split."""


def faintest_effect(study: Study) -> tuple[float, float]:
    """The rates or means of two halves of the rows that are just far enough apart to be clear."""
    sample, table, outcome = study.folds.table, study.table, study.outcome
    tested = study.folds.part({fold for run in runs_of(study.folds) for fold in run.test})
    errors = math.sqrt(2 * (clear_from(len(table.columns)) + LEARNING)) + POWER
    rows = (tested.rows or sample.rows) * sample.evidence
    if outcome.focus is None:
        reach = errors * _deviation(study) / math.sqrt(rows)
        return table.mean - reach, table.mean + reach
    rate, sampled = (x.labels[outcome.focus].rows / x.rows for x in (table, sample))
    reach = errors / math.sqrt(max(rows * sampled * (1 - sampled), 1))
    # Half the rows each, with log odds twice `reach` apart, and the table's rate together.
    odds = math.exp(2 * reach)
    b = (odds - 1) * (1 - 2 * rate) + 2
    low = (math.sqrt(b * b + 8 * rate * (odds - 1)) - b) / (2 * (odds - 1))
    return low, 2 * rate - low


def _deviation(study: Study) -> float:
    sample, y = study.folds.table, study.outcome.real()
    powers = [exp.Sum(this=q.product([q.col("w"), *[y] * power])) for power in (1, 2)]
    [(total, squares)] = sample.engine.fetch(q.select(powers, sample.relation))
    return float(f"{math.sqrt(max(squares / sample.rows - (total / sample.rows) ** 2, 0)):.6g}")
