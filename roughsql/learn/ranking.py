"""Ranks columns by the mean of two shares of the doubt: removed alone, and beside the others.

The first credits a column that has a stand-in, which an answer leaves out. The second credits one
that matters only with others, as in an XOR. They are the two ends of a Shapley value.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count
from statistics import fmean

from roughsql.learn.alone import PRICE, judge_alone
from roughsql.learn.auto.choice import choose
from roughsql.learn.auto.method import Auto
from roughsql.learn.auto.witnesses import Granules, Verdict
from roughsql.learn.drivers import Drivers
from roughsql.learn.limits import Limits
from roughsql.learn.marginals import Marginals
from roughsql.learn.study import Study
from roughsql.learn.tree.learn import learn_tree
from roughsql.learn.validation import clear_from, guessing_loss, runs_of
from roughsql.rough.method import Task

FLATTERY = 1.5
"""Gains may add up to so many times what held-out rows show beyond chance. Real effects stay
within that, and a fluke that barely passed as a signal doesn't."""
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
    study: Study
    standings: Sequence[Standing]
    """Of each column."""
    answers: int
    yardstick: float
    """The importance that the best of as many useless columns seldom reaches."""
    giveaways: Sequence[int]


@dataclass(frozen=True)
class _Deal:
    """What one dealing of the folds says."""

    verdict: Verdict
    alone: Mapping[int, float]
    together: Mapping[int, float]
    chance: float


def rank_columns(task: Task, answers: int, seed: int) -> Ranked:
    """The folds are dealt again until the columns have been chosen `answers` times."""
    deals: list[_Deal] = []
    for turn in count(seed):
        study = Study.of(task.survey, None, task.binning, seed=turn)
        deals.append(_dealt(task, study))
        runs = [run for deal in deals for run in deal.verdict.runs]
        if len(runs) >= answers or task.table.time:  # Periods are the same in every deal.
            break
        study.binned.drop()
        study.binned.engine.drop(study.folds.table.relation)

    chosen, marginals = Counter(c for run in runs for c in run.columns), Marginals.of(study.binned)
    stand_ins = Drivers.of(marginals, deals[-1].verdict.gains).stand_ins
    kept_for = {study.binned.column(name): c for c, names in stand_ins.items() for name in names}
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
    return Ranked(study, standings, len(runs), yardstick, giveaways)


def _dealt(task: Task, study: Study) -> _Deal:
    verdict, alone = _verdict(task, study), judge_alone(study)
    sample = study.folds.table
    doubt, clear = guessing_loss(sample), clear_from(len(sample.columns))
    # Gains are from training rows, so each pays a price, and counts as often as folds bear it out.
    gains = {column: max(gain - PRICE, 0.0) for column, gain in verdict.gains.items()}
    borne_out = Counter(column for run in verdict.runs for column in run.columns)
    whole = max(doubt, sum(verdict.gains.values())) * len(verdict.runs)
    totals = (x for run in verdict.runs for f in run.test for x in study.folds.totals[f].values())
    tested = sum(total.rows for total in totals) / sample.rows
    allowed = FLATTERY * max(verdict.fall - clear, 0.0) / (tested or 1.0)
    held = min(1.0, allowed / (sum(gains.values()) or 1.0))
    return _Deal(
        verdict,
        {column: fall / (alone.doubt or 1.0) for column, fall in alone.falls.items()},
        {c: held * gain * borne_out[c] / whole for c, gain in gains.items()},
        clear / doubt,
    )


def _verdict(task: Task, study: Study) -> Verdict:
    """That of `auto`. Another method chooses each run's columns, and a tree says what they gain."""
    runs = runs_of(study.folds)
    if isinstance(task.method, Auto):
        return choose(study, runs, Granules.coded(study, task.binning)).kept
    chosen, _ = task.method.columns_of_runs(replace(task, table=study.folds.table), study, runs)
    learnt = learn_tree(study.binned, chosen, Limits(), eager=True)
    return Verdict(chosen, learnt.model.gains, learnt.predictions, learnt.fall)
