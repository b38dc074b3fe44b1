"""Ranks columns by the mean of two shares of a guess's loss: removed alone, and beside the others.

The first credits a column that has a stand-in, which an answer leaves out. The second credits one
that matters only with others, as in an XOR. They are the two ends of a Shapley value.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count
from statistics import fmean

from roughsql.constants import FLATTERY, LEARNING
from roughsql.learn.alone import judge_alone
from roughsql.learn.auto.candidates import Candidate, of_a_tree
from roughsql.learn.auto.choice import choose
from roughsql.learn.auto.method import Auto
from roughsql.learn.design import Design
from roughsql.learn.drivers import Drivers
from roughsql.learn.fitting.fit import columns_of_runs
from roughsql.learn.marginals import Marginals
from roughsql.learn.sample import Sample
from roughsql.models.metrics.selection import Guess, clear_from
from roughsql.rough.method import Method, Task
from roughsql.table.runs import runs_of

DIGITS = 9
"""Shares are rounded, so that the last digits of a sum never decide an order."""


@dataclass(frozen=True)
class Standing:
    """`alone` and `together` are shares of a guess's loss."""

    alone: float
    together: float
    frequency: float
    """The share of the answers that kept the column."""
    stands_in_for: int | None

    @property
    def importance(self) -> float:
        return round((self.alone + self.together) / 2, DIGITS)


@dataclass(frozen=True)
class Ranked:
    sample: Sample
    standings: Sequence[Standing]
    """Of each column."""
    answers: int
    yardstick: float
    """The importance that the best of as many useless columns seldom reaches."""
    giveaways: Sequence[int]


@dataclass(frozen=True)
class _Deal:
    """What one dealing of the folds says."""

    candidate: Candidate
    alone: Mapping[int, float]
    together: Mapping[int, float]
    chance: float


def rank_columns(design: Design, method: Method, answers: int) -> Ranked:
    """The folds are dealt again until the columns have been chosen `answers` times."""
    survey, deals = design.survey(), list[_Deal]()
    task = replace(design.task(survey.table), method=method)
    for turn in count(design.seed):
        sample = Sample.of(survey, None, task.binning, seed=turn)
        deals.append(_dealt(task, sample))
        runs = [run for deal in deals for run in deal.candidate.runs]
        if len(runs) >= answers or task.table.time:  # Periods are the same in every deal.
            break
        sample.drop()

    chosen, marginals = Counter(c for run in runs for c in run.columns), Marginals.of(sample)
    stand_ins = Drivers.of(marginals, deals[-1].candidate.gains).stand_ins
    kept_for = {sample.axis(name).column: c for c, names in stand_ins.items() for name in names}
    standings = [
        Standing(
            round(max(fmean(deal.alone[column] for deal in deals), 0.0), DIGITS),
            round(fmean(deal.together.get(column, 0.0) for deal in deals), DIGITS),
            chosen[column] / len(runs),
            kept_for.get(column),
        )
        for column in task.table.columns
    ]
    yardstick = round(fmean(deal.chance for deal in deals) / 2, DIGITS)
    # One label of many may well have a column of its own, so a leak must tell most of the rest too.
    giveaways = [c for c, x in enumerate(standings) if x.alone > 0.5 and marginals.gives_away(c)]
    return Ranked(sample, standings, len(runs), yardstick, giveaways)


def _dealt(task: Task, sample: Sample) -> _Deal:
    candidate, alone = _candidate(task, sample), judge_alone(sample)
    drawn = sample.drawn
    guess, clear = Guess.of(drawn).loss, clear_from(len(drawn.columns))
    # Gains are from training rows, so each pays a price, and counts as often as folds bear it out.
    gains = {column: max(gain - LEARNING, 0.0) for column, gain in candidate.gains.items()}
    borne_out = Counter(column for run in candidate.runs for column in run.columns)
    whole = max(guess, sum(candidate.gains.values())) * len(candidate.runs)
    totals = (
        x for run in candidate.runs for f in run.test for x in sample.folds.totals[f].values()
    )
    tested = sum(total.rows for total in totals) / drawn.rows
    allowed = FLATTERY * max(candidate.gain - clear, 0.0) / (tested or 1.0)
    held = min(1.0, allowed / (sum(gains.values()) or 1.0))
    return _Deal(
        candidate,
        alone,
        {c: held * gain * borne_out[c] / whole for c, gain in gains.items()},
        clear / guess,
    )


def _candidate(task: Task, sample: Sample) -> Candidate:
    """That of `auto`. Another method chooses each run's columns, and a tree says what they gain."""
    runs = runs_of(sample.folds)
    if isinstance(task.method, Auto):
        return choose(sample, runs, task.binning).kept
    return of_a_tree(sample, columns_of_runs(task.on(sample.drawn), sample, runs)[0])
