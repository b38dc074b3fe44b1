"""Boosting: round after round, find the splits that lower the loss most, and add their points.

    while held-out loss still falls:
        tally the root and a few other concepts
        each column offers its best split
        take the best offer, then the best of what is left of the others, and so on
        both sides of a split become concepts

All runs advance together, so a round is the same few statements for any number of folds.
"""

from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace

from roughsql.learn.binned import Binned, Run
from roughsql.learn.limits import Limits
from roughsql.learn.scorecard.losses import Loss
from roughsql.learn.scorecard.scores import Scores
from roughsql.learn.scorecard.search import CLEAR_GAIN, IDLE_ROUNDS, Path, Search
from roughsql.learn.scorecard.steps import Candidate
from roughsql.learn.validation import distinct, pooled

MOST_ROUNDS = 200
UNTESTED_ROUNDS = 12
"""Where nothing is held out, the table is tiny, and this many rounds fit it closely enough."""
LEAST_WORTH, TIMES_THE_REST = 0.25, 4
"""Tolerances shrink with the share of the loss that is left, down to this. For a number they stay
within so many times that share, since the differences between small groups lie in what is left."""


@dataclass(frozen=True)
class Patience:
    """Boosting ends once so many `rounds` have added less than `share` to the held-out fall.

    The share is scaled by `share_left`, since in a clean table the last few errors matter.
    """

    rounds: int
    share: float


def boost(
    binned: Binned, runs: Sequence[Run], loss: Loss, limits: Limits, patience: Patience
) -> list[Path]:
    if len(fewer := distinct(runs)) < len(runs):
        *_, last = paths = boost(binned, fewer, loss, limits, patience)
        return [*paths, replace(last, run=runs[-1], losses=[0.0] * len(last.losses))]
    searches = {
        r: Search(binned, run, len(loss.base), limits.of_run(run)) for r, run in enumerate(runs)
    }
    paths, looked_ahead = [search.path for search in searches.values()], False
    with closing(Scores(binned, runs, loss, counting=bool(limits.min_rows))) as scores:
        for number in range(MOST_ROUNDS + 1):
            binned.engine.progress.stage(f"Adding rules, round {number + 1}")
            for r, totals in scores.totals().items():
                searches[r].review(totals, loss)
            searches = {r: search for r, search in searches.items() if search.idle < IDLE_ROUNDS}
            is_level = _is_level(paths, number, patience, binned.outcome.numeric)
            if not searches or number == MOST_ROUNDS or (is_level and looked_ahead):
                break
            offers = _offers(scores, searches)
            weak = [search.best < CLEAR_GAIN for search in searches.values()]
            if not looked_ahead and (is_level or 2 * sum(weak) >= len(weak)):
                looked_ahead = True
                if _look_ahead(scores, searches):
                    offers = _offers(scores, searches)
            if not limits.min_rows:
                offers = scores.refined(offers, {r: s.criterion for r, s in searches.items()})
            overlaps = scores.overlaps(offers) if offers else {}
            scores.add(
                {r: s.take(offers.get(r, []), overlaps.get(r, {})) for r, s in searches.items()}
            )
    return paths


def share_left(paths: Sequence[Path], numeric: bool) -> float:
    """Of a guess's held-out loss, at the best round so far. A clean table leaves little."""
    guess = sum(path.losses[0] for path in paths)
    left = 1 - max(pooled([path.falls for path in paths])) / (guess or 1)
    return max(left, min(LEAST_WORTH, TIMES_THE_REST * left) if numeric else LEAST_WORTH)


def _is_level(paths: Sequence[Path], rounds: int, patience: Patience, numeric: bool) -> bool:
    if not any(path.run.test for path in paths):
        return rounds >= UNTESTED_ROUNDS
    if rounds < patience.rounds:
        return False
    curve = pooled([path.falls for path in paths])
    return max(curve) <= max(curve[: -patience.rounds]) * (
        1 + patience.share * share_left(paths, numeric)
    )


def _offers(scores: Scores, searches: Mapping[int, Search]) -> dict[int, list[Candidate]]:
    slots = {r: search.slots() for r, search in searches.items()}
    tallies = scores.tally(slots, {c for search in searches.values() for c in search.due()})
    offers = {r: search.offers(slots[r], tallies[r]) for r, search in searches.items()}
    return {r: own for r, own in offers.items() if own}


def _look_ahead(scores: Scores, searches: Mapping[int, Search]) -> bool:
    """Neither column of an XOR gains anything on all rows, but each does on half of the other."""
    halves = {r: own for r, search in searches.items() if (own := search.halves())}
    if not halves:
        return False
    scores.engine.progress.stage("Looking at pairs of columns")
    tallies = scores.tally(halves, {c for search in searches.values() for c in search.columns})
    return any([searches[r].learn_from_halves(halves[r], tallies[r]) for r in halves])  # noqa: C419
