"""Chooses the columns: the fewest that do as well on held-out rows as the best candidate.

search for a reduct in each fold
if a tree on it is all but perfect, return it
boost a scorecard, and find the fewest of its columns that do as well as all
where the reduct, or the part of it that helps, might do better, grow a tree on it too
return the smallest of these that is as good as the best
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from roughsql.constants import ALL_BUT_PERFECT, CLEAN, SIGNAL, TIE
from roughsql.learn.auto.candidates import Candidate, of_a_scorecard, of_a_tree
from roughsql.learn.reducts import Reducts, has_granules
from roughsql.learn.sample import Sample
from roughsql.models.metrics.selection import clear_from, smallest
from roughsql.table.binning import Binning
from roughsql.table.runs import Run


@dataclass(frozen=True)
class Choice:
    kept: Candidate
    best: Candidate
    """With all columns on offer."""
    reducts: Reducts | None


def choose(
    sample: Sample, runs: Sequence[Run], binning: Binning, most: int | None = None
) -> Choice:
    """No answer has more than `most` columns. If there is only one run, no rows are held out."""
    if not has_granules(sample):
        return Choice(*of_a_scorecard(sample, runs, most), None)
    limit = most or len(sample.axes)
    with sample.meanwhile(lambda there: of_a_scorecard(there, runs, most)) as scorecard:
        reducts = Reducts(sample, runs, binning)
        if len(runs) == 1:
            if reducts.reduct is None or len(reducts.reduct) > limit:
                return Choice(*scorecard(), reducts)
            untested = of_a_tree(sample, [runs[0].on(reducts.reduct)])
            return Choice(untested, untested, reducts)
        is_clean = reducts.errors_left <= ALL_BUT_PERFECT
        trees = list(_trees(sample, reducts, limit, True, None)) if is_clean else []
        if perfect := [tree for tree in trees if is_all_but_perfect(sample, tree)]:
            kept = _smallest(sample, reducts, perfect)
            return Choice(kept, kept, reducts)
        kept, best = scorecard()

    is_ahead = reducts.gain / (len(reducts.runs) - 1) > kept.gain / (len(runs) - 1)
    errors, guessing = sample.errors(kept.predictions)
    if not is_clean and (is_ahead or errors <= CLEAN * guessing):
        trees = list(_trees(sample, reducts, limit, is_ahead, kept))
    best = max([best, *trees], key=_gain_a_fold)
    return Choice(_smallest(sample, reducts, [kept, *trees]), best, reducts)


def is_all_but_perfect(sample: Sample, candidate: Candidate) -> bool:
    """It may also miss two rows: in a short table, those that are the only one of their kind."""
    errors, guessing = sample.errors(candidate.predictions)
    allowed = min(ALL_BUT_PERFECT * guessing + 2, CLEAN * guessing)
    return candidate.gain >= SIGNAL and errors <= allowed


def _trees(
    sample: Sample, reducts: Reducts, limit: int, is_ahead: bool, rival: Candidate | None
) -> Iterator[Candidate]:
    """On the part that helps, if its granules are ahead of the `rival`; and on the exact reduct, if
    that may hold and might win.

    The search tried pairs of columns, so a tree counts only if it gains more than the luckiest
    pair would.
    """
    options = [reducts.helping(limit)] if is_ahead else []
    longest = len(rival.columns) if rival and not is_ahead else limit
    if reducts.errors_left <= CLEAN and len(reducts.reduct or ()) <= longest:
        options.append(reducts.exact(limit) or [])
    for columns, runs in {runs[-1].columns: runs for runs in options if runs}.items():
        is_new = not rival or columns != rival.columns or reducts.gain > (1 + TIE) * rival.gain
        if is_new and (tree := of_a_tree(sample, runs)).gain >= clear_from(len(sample.axes) ** 2):
            yield tree


def _smallest(sample: Sample, reducts: Reducts, candidates: Sequence[Candidate]) -> Candidate:
    """An exact reduct claims certainty, so it is as good as the best if it makes as few errors, to
    within a standard error, and its tree needs each of its columns."""
    best = max(candidates, key=_gain_a_fold)
    fewest, guessing = sample.errors(best.predictions)

    def worth(x: Candidate) -> float:
        errors, own = sample.errors(x.predictions)
        holds = errors <= min(CLEAN * own, fewest * own / guessing + math.sqrt(errors))
        is_needed = all(x.gains[c] or c in sample.table.keep for c in x.columns)
        is_exact = holds and is_needed and set(x.columns) == set(reducts.reduct or ())
        return _gain_a_fold(best if is_exact else x) * (len(best.runs) - 1)

    if len(candidates) == 1:
        return best
    ordered = sorted(candidates, key=lambda x: (len(x.columns), -_gain_a_fold(x)))
    place = smallest([0.0, *map(worth, ordered)], sample.guess(best.runs), strict=True)
    return ordered[max(place - 1, 0)]


def _gain_a_fold(candidate: Candidate) -> float:
    """A wide table's reducts have fewer folds."""
    return candidate.gain / (len(candidate.runs) - 1)
