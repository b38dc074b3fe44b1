"""Chooses the columns: the fewest that do as well on held-out rows as the best candidate.

search for a reduct in each fold
if a tree on it is all but perfect, return it
boost a scorecard, and find the fewest of its columns that do as well as all
where the reduct, or the part of it that helps, might do better, grow a tree on it too
return the smallest of these that is as good as the best
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from roughsql.constants import ALL_BUT_PERFECT, CLEAN, SIGNAL, TIE
from roughsql.learn.auto.candidates import Candidate, of_a_scorecard, of_a_tree
from roughsql.learn.reducts import FoldReducts, has_granules
from roughsql.learn.sample import Sample
from roughsql.learn.validation import first_as_good
from roughsql.models.metrics.selection import clear_from
from roughsql.table.binning import Binning
from roughsql.table.runs import Run


@dataclass(frozen=True)
class Choice:
    kept: Candidate
    best: Candidate
    """With all columns on offer."""
    reducts: FoldReducts | None


def choose(
    sample: Sample, runs: Sequence[Run], binning: Binning, most: int | None = None
) -> Choice:
    """No answer has more than `most` columns. If there is only one run, no rows are held out."""
    if not has_granules(sample):
        return Choice(*of_a_scorecard(sample, runs, most), None)
    limit = most or len(sample.axes)
    with sample.meanwhile(lambda there: of_a_scorecard(there, runs, most)) as scorecard:
        reducts = FoldReducts(sample, runs, binning)
        if len(runs) == 1:
            if reducts.reduct is None or len(reducts.reduct) > limit:
                return Choice(*scorecard(), reducts)
            untested = of_a_tree(sample, [runs[0].on(reducts.reduct)])
            return Choice(untested, untested, reducts)
        # A clean table may need no scorecard, so it is given up: it would slow the trees down.
        boosted = None if reducts.errors_left <= ALL_BUT_PERFECT else scorecard()

    if boosted is None:
        trees = _trees(sample, [reducts.helping(limit), *_exact(reducts, limit, most)])
        if perfect := [tree for tree in trees if is_all_but_perfect(sample, tree)]:
            kept = _smallest(sample, runs, perfect)
            return Choice(kept, kept, reducts)
        kept, best = of_a_scorecard(sample, runs, most)
    else:
        kept, best = boosted
        errors, guessing = sample.errors(kept.predictions)
        is_ahead = reducts.gain / (len(reducts.runs) - 1) > _gain_a_fold(kept)
        errs_less = reducts.errors_left * guessing < errors - math.sqrt(errors)
        longest = limit if is_ahead or errs_less else len(kept.columns)
        options = [reducts.helping(limit)] if is_ahead else []
        options += _exact(reducts, longest, most)
        is_far_ahead = reducts.gain > (1 + TIE) * kept.gain
        trees = _trees(
            sample, [x for x in options if is_far_ahead or x[-1].columns != kept.columns]
        )
    best = max([best, *trees], key=_gain_a_fold)
    return Choice(_smallest(sample, runs, [kept, *trees]), best, reducts)


def is_all_but_perfect(sample: Sample, candidate: Candidate) -> bool:
    """It may also miss two rows: in a short table, those that are the only one of their kind."""
    errors, guessing = sample.errors(candidate.predictions)
    allowed = min(ALL_BUT_PERFECT * guessing + 2, CLEAN * guessing)
    return candidate.gain >= SIGNAL and errors <= allowed


def _exact(reducts: FoldReducts, longest: int, most: int | None) -> list[list[Run]]:
    """Each run on its exact reduct, if one may hold on new rows and isn't too long."""
    may_hold = reducts.errors_left <= CLEAN and len(reducts.reduct or ()) <= longest
    return [runs] if may_hold and (runs := reducts.exact(most)) else []


def _trees(sample: Sample, options: Sequence[Sequence[Run]]) -> list[Candidate]:
    """A tree on each set of columns. It counts only if it needs them all, and, since the search
    tried pairs of columns, if it gains more than the luckiest pair would."""
    trees = (of_a_tree(sample, runs) for runs in {x[-1].columns: x for x in options}.values())
    luck, keep = clear_from(len(sample.axes) ** 2), sample.table.keep
    return [x for x in trees if x.gain >= luck and all(x.gains[c] or c in keep for c in x.columns)]


def _smallest(sample: Sample, runs: Sequence[Run], candidates: Sequence[Candidate]) -> Candidate:
    ordered = sorted(candidates, key=lambda x: (len(x.columns), -_gain_a_fold(x)))
    gains = [_gain_a_fold(x) * (len(runs) - 1) for x in ordered]
    return ordered[first_as_good(sample, runs, gains, [x.predictions for x in ordered])]


def _gain_a_fold(candidate: Candidate) -> float:
    """A wide table's reducts have fewer folds."""
    return candidate.gain / (len(candidate.runs) - 1)
