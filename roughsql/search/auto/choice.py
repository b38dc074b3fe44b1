"""Which witness to believe.

if the reduct, or the part of it that helps, is all but perfect on held-out rows, return it
otherwise also hear the scorecard
the better held-out loss wins, and where they tie, the fewer columns
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from roughsql.learners.binned import Run
from roughsql.learners.study import Study
from roughsql.learners.validation import SIGNAL
from roughsql.search.auto.witnesses import Granules, Sums, Verdict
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
    def signal(self) -> bool | None:
        """None if no rows could be held out."""
        return self.best.fall >= SIGNAL if self.best.predictions else None


def choose(
    study: Study, runs: Sequence[Run], coded: CodedTable | None, most: int | None = None
) -> Choice:
    """`coded` is the sample, where granules can speak. No answer has more than `most` columns."""
    if coded is None:
        sums = Sums(study, runs)
        return Choice(sums.verdict(most), sums.at_its_best(), None)
    granules, exact, helping = Granules(study, runs, coded), None, None
    if len(granules.reduct or ()) <= (most or math.inf):
        if len(runs) == 1 and granules.reduct is not None:
            untested = granules.verdict([runs[0].on(granules.reduct)])
            return Choice(untested, untested, granules)
        if exact_runs := granules.exact_runs():
            exact = granules.verdict(exact_runs)
            if (
                is_all_but_perfect(study, exact)
                and len(exact.columns) <= granules.witness.steps_that_help()
            ):
                return Choice(exact, exact, granules)
    if len(runs) > 1 and granules.fall and granules.errors_left <= ALL_BUT_PERFECT:
        helping = granules.verdict(granules.helping_runs(most))
    for short, rival in ((exact, helping), (helping, None)):
        if (
            short
            and is_all_but_perfect(study, short)
            and (not rival or _errors(study, short) <= _errors(study, rival))
        ):
            return Choice(short, short, granules)

    sums = Sums(study, runs)
    kept, best = sums.verdict(most), sums.at_its_best()
    if exact and len(exact.columns) <= len(kept.columns) and _holds(study, exact, kept):
        return Choice(exact, max(exact, best, key=lambda verdict: verdict.fall), granules)
    if len(runs) == 1:
        return Choice(kept, best, granules)

    scale = (len(runs) - 1) / (len(granules.runs) - 1)  # A wide table's granules have fewer folds.
    if not helping and granules.fall * scale > IN_THE_RACE * kept.fall:
        own = granules.helping_runs(most)
        if (
            len(own[-1].columns) < len(kept.columns)
            or granules.fall * scale > (1 + TIE) * kept.fall
        ):
            helping = granules.verdict(own)
    for rival in filter(None, (exact, helping)):
        # To win with no fewer columns, it must lead by more than a standard error.
        is_shorter = len(rival.columns) < len(kept.columns)
        margin = (
            -TIE * kept.fall if is_shorter else max(TIE * kept.fall, math.sqrt(max(kept.fall, 0)))
        )
        if rival.fall >= SIGNAL and rival.fall * scale - kept.fall > margin:
            kept, best = rival, rival if rival.fall * scale > best.fall else best
    return Choice(kept, best, granules)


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
