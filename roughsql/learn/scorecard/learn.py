"""Boosts every run, and lets the folds choose how many of its rules to keep."""

import math
from collections.abc import Callable, Sequence

from roughsql.constants import FEWEST_ROWS, PRICES, SHORT, SIGNAL
from roughsql.learn.limits import Limits
from roughsql.learn.sample import Sample
from roughsql.learn.scorecard.backfitting import at_real_means, on_all_rows
from roughsql.learn.scorecard.bins import Sheet, sheet_of
from roughsql.learn.scorecard.boosting import boost
from roughsql.learn.scorecard.rounds import Entries, Entry
from roughsql.learn.scorecard.scores import predictions
from roughsql.learn.validation import Learnt, choices, gain_of
from roughsql.models.metrics.selection import Guess, pooled
from roughsql.table.runs import Run


def learn_scorecard(sample: Sample, runs: Sequence[Run], limits: Limits) -> Learnt[Sheet]:
    boosted, numbers, prices = (
        boost(sample, runs, limits),
        range(len(runs)),
        PRICES[:1] + PRICES[2::2],
    )

    entries = [{**a.entries, **b.entries} for a, b in boosted.rounds]
    candidates = [
        boosted.candidates(run, _place(entries[run], prices), len(prices)) for run in numbers
    ]
    curves = boosted.judged(candidates)
    chosen = choices(runs, curves, boosted.guess)
    gain = max(gain_of(runs, curves, chosen), 0.0)
    # Among weak columns, and in a short table, the folds choose partly by luck. There pruning must
    # show that it helps.
    curve, whole = pooled(curves), 2 * len(prices) - 2
    is_luck = prices[chosen[-1] // 2] <= SIGNAL or Guess.of(sample.drawn).loss < 2 * SHORT
    is_fitted = any(chosen) or _is_too_short_to_tell(sample)
    if is_luck and is_fitted and curve[whole] > max(curve) - SIGNAL:
        chosen = [whole] * len(runs)
    cards = at_real_means(sample, [(runs[r], candidates[r][chosen[r]]) for r in numbers], entries)

    gains = list(map(boosted.gains, numbers))
    learnt = Learnt(numbers, predictions(sample, cards), gain)
    learnt = learnt.checked(runs, [sum(own.values()) for own in gains])
    points = [cards[run][1] for run in learnt.models]
    if not runs[-1].test:
        points[-1] = on_all_rows(sample, points[-1], entries[learnt.model])
    sheets = [
        sheet_of(sample, own, gains[run], boosted.boosters[run].search.forgone)
        for own, run in zip(points, learnt.models, strict=True)
    ]
    return Learnt(sheets, learnt.predictions, gain)


def _place(entries: Entries, prices: Sequence[float]) -> Callable[[Entry], int]:
    """A rule stays at each price that all its columns' best rules reach. So junk columns go, and
    the weak cuts that smooth a real effect stay."""
    best = {c: x.gain for x in sorted(entries.values(), key=lambda x: x.gain) for c in x.columns}

    def place(entry: Entry) -> int:
        gain = math.inf if entry.is_owed else min(best[column] for column in entry.columns)
        return next(n for n, price in enumerate(prices) if gain >= price)

    return place


def _is_too_short_to_tell(sample: Sample) -> bool:
    """With so few rows of a label, the folds often show no gain for a model that has one. The
    first round's small points then do less harm than an empty scorecard, and claim nothing."""
    focus, drawn = sample.outcome.focus, sample.drawn
    return focus is not None and drawn.labels[focus].rows * drawn.efficiency < FEWEST_ROWS * 2 / 3
