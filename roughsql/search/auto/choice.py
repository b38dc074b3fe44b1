"""Which witness to believe.

if a short exact reduct is all but perfect on held-out rows, return it
otherwise also hear the scorecard, and the part of the reduct that helps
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

ALL_BUT_PERFECT = 0.01
"""The share of a guess's errors that a reduct may leave, for no other witness to be heard."""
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
    granules = None if coded is None else Granules(study, runs, coded)
    exact = None
    if granules and len(granules.reduct or ()) <= (most or math.inf):
        if len(runs) == 1 and granules.reduct is not None:
            untested = granules.verdict([runs[0].on(granules.reduct)])
            return Choice(untested, untested, granules)
        if exact_runs := granules.exact_runs():
            exact = granules.verdict(exact_runs)
            if exact.fall >= SIGNAL and _errors(study, exact) <= ALL_BUT_PERFECT * _guessing(
                study, exact
            ):
                return Choice(exact, exact, granules)

    sums = Sums(study, runs)
    best, kept = sums.at_its_best(), sums.verdict(most)
    if exact and len(exact.columns) <= len(kept.columns) and _holds(study, exact, kept):
        return Choice(exact, max(exact, best, key=lambda verdict: verdict.fall), granules)
    if granules and len(runs) > 1:
        # A wide table's granules are tried on fewer folds.
        scale = (len(runs) - 1) / (len(granules.runs) - 1)
        rivals = [exact] if exact else []
        if (
            granules.witness.signal
            and max(granules.witness.falls) * scale >= IN_THE_RACE * kept.fall
        ):
            rivals.append(granules.verdict(granules.helping_runs(most)))
        for rival in rivals:
            lead = rival.fall * scale - kept.fall
            margin = max(TIE * kept.fall, math.sqrt(kept.fall))
            is_shorter = len(rival.columns) < len(kept.columns)
            if rival.fall >= SIGNAL and lead > (-TIE * kept.fall if is_shorter else margin):
                kept, best = rival, rival if rival.fall * scale > best.fall else best
    return Choice(kept, best, granules)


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
