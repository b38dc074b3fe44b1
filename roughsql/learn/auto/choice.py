"""Which witness to believe.

if no rows can be held out, return the reduct
if the reduct, or the part of it that helps, is all but perfect on held-out rows, return it
hear the scorecard
if the reduct is no longer than the scorecard's list and makes no more errors, return it
the better held-out loss wins, and where they tie, the fewer columns
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from roughsql.learn.auto.witnesses import Granules, Sums, Verdict
from roughsql.learn.binned import Run
from roughsql.learn.study import Study
from roughsql.learn.validation import SIGNAL
from roughsql.table.coded import CodedTable

ALL_BUT_PERFECT = 0.04
"""The share of a guess's errors that granules may leave, for no other witness to be heard."""
ODD_ROWS = 2
"""It may also miss so many rows: in a short table, those that are the only one of their kind."""
HOLDS = 0.25
"""A reduct that leaves more of them doesn't describe the table, however well others do."""
TIE = 0.02
"""Falls in held-out loss within this share of the better one are equal."""
IN_THE_RACE = 0.92
"""Granules' own odds are rough, so a tree is grown on them if they reach this share of the sum."""


@dataclass(frozen=True)
class Choice:
    kept: Verdict
    best: Verdict
    """What the best witness does with all columns."""
    granules: Granules | None

    @property
    def is_tested(self) -> bool:
        """Whether any rows could be held out."""
        return bool(self.best.predictions)


def choose(
    study: Study, runs: Sequence[Run], coded: CodedTable | None, most: int | None = None
) -> Choice:
    """`coded` is the sample, where granules can speak. No answer has more than `most` columns.

    The last of `runs` gives the answer. If it is the only one, no rows are held out.
    """
    granules = None if coded is None else Granules(study, runs, coded)
    if granules is None or len(runs) == 1:
        if granules and granules.reduct is not None and _fits(granules, most):
            untested = granules.verdict([runs[0].on(granules.reduct)])
            return Choice(untested, untested, granules)
        sums = Sums(study, runs)
        return Choice(sums.verdict(most), sums.at_its_best(), granules)

    exact = _exact(granules) if _fits(granules, most) else None
    perfect = exact if exact and is_all_but_perfect(study, exact) else None
    if perfect and len(perfect.columns) <= granules.witness.steps_that_help():
        return Choice(perfect, perfect, granules)
    is_clean = granules.fall and granules.errors_left <= ALL_BUT_PERFECT
    helping = granules.verdict(granules.helping_runs(most)) if is_clean else None
    if perfect and (not helping or _errors(study, perfect) <= _errors(study, helping)):
        return Choice(perfect, perfect, granules)
    if helping and is_all_but_perfect(study, helping):
        return Choice(helping, helping, granules)

    sums = Sums(study, runs)
    kept, best = sums.verdict(most), sums.at_its_best()
    if exact and len(exact.columns) <= len(kept.columns) and _holds(study, exact, kept):
        return Choice(exact, max(exact, best, key=lambda verdict: verdict.fall), granules)

    scale = (len(runs) - 1) / (len(granules.runs) - 1)  # A wide table's granules have fewer folds.
    for rival in (exact, helping or _contender(granules, kept, scale, most)):
        if rival and rival.fall >= study.clear_together and _beats(rival, kept, scale):
            kept, best = rival, rival if rival.fall * scale > best.fall else best
    return Choice(kept, best, granules)


def _exact(granules: Granules) -> Verdict | None:
    """None if pruning drops one of the reduct's columns, which then only explained noise."""
    runs = granules.exact_runs()
    verdict = granules.verdict(runs) if runs else None
    needed = set(verdict.columns if verdict else ()).difference(granules.study.table.keep)
    return verdict if verdict and needed <= verdict.used else None


def _fits(granules: Granules, most: int | None) -> bool:
    return len(granules.reduct or ()) <= (most or math.inf)


def _contender(granules: Granules, sums: Verdict, scale: float, most: int | None) -> Verdict | None:
    """The part of the reduct that helps. Its tree takes time, so only if it might win."""
    fall = granules.fall * scale
    if fall <= IN_THE_RACE * sums.fall:
        return None
    runs = granules.helping_runs(most)
    might_win = len(runs[-1].columns) < len(sums.columns) or fall > (1 + TIE) * sums.fall
    return granules.verdict(runs) if might_win else None


def _beats(rival: Verdict, kept: Verdict, scale: float) -> bool:
    """With fewer columns a tie will do. Otherwise it must lead by more than a standard error."""
    tie, error = TIE * kept.fall, math.sqrt(max(kept.fall, 0))
    margin = -tie if len(rival.columns) < len(kept.columns) else max(tie, error)
    return rival.fall * scale - kept.fall > margin


def is_all_but_perfect(study: Study, verdict: Verdict) -> bool:
    allowed = ALL_BUT_PERFECT * _guessing(study, verdict) + ODD_ROWS
    allowed = min(allowed, HOLDS * _guessing(study, verdict))
    return verdict.fall >= SIGNAL and _errors(study, verdict) <= allowed


def _holds(study: Study, exact: Verdict, sums: Verdict) -> bool:
    """A reduct claims certainty, so it is judged by its errors: no more than the sum's, to within
    a standard error."""
    guessing, errors = _guessing(study, exact), _errors(study, exact)
    allowed = _errors(study, sums) * guessing / _guessing(study, sums) + math.sqrt(errors)
    return exact.fall >= SIGNAL and errors <= min(HOLDS * guessing, allowed)


def _errors(study: Study, verdict: Verdict) -> float:
    """Held-out rows of evidence that got the wrong label."""
    scales = study.outcome.stands_for
    wrong = (x.weight / scales[int(x.actual)] for x in verdict.predictions if x.label != x.actual)
    return math.fsum(wrong) * study.outcome.evidence


def _guessing(study: Study, verdict: Verdict) -> float:
    """The `_errors` of always guessing the commonest label."""
    labels, scales = study.table.labels, study.outcome.stands_for
    guess = max(range(len(labels)), key=lambda y: labels[y].rows)
    wrong = (x.weight / scales[int(x.actual)] for x in verdict.predictions if x.actual != guess)
    return max(math.fsum(wrong) * study.outcome.evidence, 1.0)
