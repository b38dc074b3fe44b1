"""How small an effect a sample could have shown, for when it shows none."""

import math
from dataclasses import replace

from roughsql.constants import LEARNING
from roughsql.learn.census import take_census
from roughsql.learn.sample import Sample
from roughsql.models.metrics.selection import clear_from
from roughsql.table.concepts.findings import Quality
from roughsql.table.runs import runs_of

POWER = 0.84
"""The standard errors to spare, so that four such effects in five are found."""


def faintest_effect(sample: Sample, quality: Quality | None) -> tuple[float, float]:
    """The rates or means of two halves of the rows that are just far enough apart to be clear.

    `quality` says how many rows were held out. Without one, they are those of `reduce`.
    """
    drawn, table, outcome = sample.drawn, sample.table, sample.outcome
    tested = sample.folds.part({fold for run in runs_of(sample.folds) for fold in run.test})
    errors = math.sqrt(2 * (clear_from(len(table.columns)) + LEARNING)) + POWER
    share = quality.rows / (table.rows * table.scale) if quality else tested.rows / drawn.rows
    rows = (share or 1) * drawn.rows * drawn.efficiency
    if outcome.focus is None:
        census = take_census(replace(sample, table=drawn), [])
        reach = errors * (census.counts(census.of[()]).deviation or 0) / math.sqrt(rows)
        return table.mean - reach, table.mean + reach
    rate, sampled = (x.labels[outcome.focus].rows / x.rows for x in (table, drawn))
    reach = errors / math.sqrt(max(rows * sampled * (1 - sampled), 1))
    # Half the rows each, with log odds twice `reach` apart, and the table's rate together.
    odds = math.exp(2 * reach)
    b = (odds - 1) * (1 - 2 * rate) + 2
    low = (math.sqrt(b * b + 8 * rate * (odds - 1)) - b) / (2 * (odds - 1))
    return low, 2 * rate - low
