"""Which columns help on rows that the search has not seen."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache

from roughsql.granules.folds import Folds, fold_rows
from roughsql.granules.prediction import Chain, Score, score_chains
from roughsql.search.greedy.criteria import Criterion
from roughsql.search.greedy.forward import Search, forward
from roughsql.search.selection import Holdout
from roughsql.table.coded import CodedTable

FEWEST_ROWS = 30
FOLDS = 5
CELLS_TO_TRAIN_ON = 1_500_000
"""Folds are run until their rows times columns reach this, so large samples run only one."""
CHECKPOINTS = (8, 16, 32, 64)
PATIENCE = 3
"""The run ends at a checkpoint if this many steps before it have not helped."""
EVIDENCE = 4.0
"""The fall in held-out log loss, in nats, that the first column must bring: odds of 50 to 1."""
FURTHER_EVIDENCE = 2.0
"""What each further column must bring."""
SMALLEST_EFFECT = 0.0025
"""Each must also bring this share of the loss that guessing has."""


def hold_out(sample: CodedTable, population: Sequence[int], criterion: Criterion) -> Holdout | None:
    """Run the method on training rows and score its steps on the rest. None on too few rows."""
    table = sample.table
    if table.rows < FEWEST_ROWS:
        return None
    runs = CELLS_TO_TRAIN_ON // (table.rows * max(len(table.columns), 50))
    folds: Folds = fold_rows(sample, FOLDS, min(max(runs, 1), FOLDS))
    sampled = [label.rows for label in table.labels]

    def score(*chains: Chain) -> list[list[Score]]:
        return score_chains(folds.both, chains, sampled, population)

    @cache
    def curve_of(orders: tuple[tuple[int, ...], ...]) -> list[Score]:
        return score(dict(enumerate(orders)))[0]

    def end_if_level(searches: list[Search]) -> None:
        steps = max(len(search.order) for search in searches)
        added = steps - len(table.keep)
        if added in CHECKPOINTS and (
            added == CHECKPOINTS[-1]
            or _steps_that_help(curve_of(_orders(searches))) <= steps - PATIENCE
        ):
            for search in searches:
                search.settle()

    orders = _orders(forward(folds.training, criterion, table.keep, review=end_if_level))
    curve = curve_of(orders)
    order = _consensus(orders)
    helping = _steps_that_help(curve)
    useful = _without_idle(
        order[: max(helping, len(table.keep))],
        curve,
        table.keep,
        lambda sets: score(*(dict.fromkeys(range(len(orders)), columns) for columns in sets)),
    )
    accuracy = [step.accuracy for step in curve[1:]]
    signal = helping > 0 and bool(useful)
    return Holdout(order, accuracy, useful, signal, curve[0].rows, len(orders))


def _orders(searches: list[Search]) -> tuple[tuple[int, ...], ...]:
    return tuple(tuple(search.order) for search in searches)


def _consensus(orders: Sequence[Sequence[int]]) -> list[int]:
    """At each step, the new column that most folds have taken by then."""
    agreed: list[int] = []
    for step in range(1, max(map(len, orders)) + 1):
        taken = Counter(column for order in orders for column in order[:step])
        agreed.append(min(taken.keys() - agreed, key=lambda column: (-taken[column], column)))
    return agreed


def _price(curve: Sequence[Score]) -> float:
    return max(FURTHER_EVIDENCE, SMALLEST_EFFECT * curve[0].loss)


def _steps_that_help(curve: Sequence[Score]) -> int:
    """Steps help while they lower the log loss enough, or raise accuracy by more than chance.

    Log loss sees a rare label that never wins a vote. Accuracy sees gains in granules too small to
    give good odds; it is tested as McNemar does, and more strictly when it is the only evidence.
    """
    price = _price(curve)
    charges = [0.0, *(max(EVIDENCE, price) + price * further for further in range(len(curve)))]
    best = min(range(len(curve)), key=lambda step: curve[step].loss + charges[step])
    for step in range(best + 1, len(curve)):
        gained = curve[step].right - curve[best].right
        changed = sum(score.changed for score in curve[best + 1 : step + 1])
        if gained > 0 and gained >= (2 if best else 3) * math.sqrt(changed):
            best = step
    return best


def _without_idle(
    columns: list[int],
    curve: Sequence[Score],
    keep: Sequence[int],
    score: Callable[[list[list[int]]], list[list[Score]]],
) -> list[int]:
    """Drop, last first, the columns that were passed on the way and that the rest don't need."""
    idle = [
        column
        for column, before, after in zip(columns, curve, curve[1:], strict=False)
        if column not in keep and (len(columns) <= 6 or before.loss - after.loss < _price(curve))
        if len(columns) <= 6 or after.right - before.right < math.sqrt(after.changed)
    ][:6]
    while idle and len(columns) > 1:
        shorter = [[other for other in columns if other != column] for column in idle]
        whole, *others = (scores[-1] for scores in score([columns, *shorter]))
        leeway = math.sqrt(whole.rows - whole.right) / 2
        idle = [
            column
            for column, without in zip(idle, others, strict=True)
            if without.loss < whole.loss + _price(curve) and without.right >= whole.right - leeway
        ]
        if idle:
            columns.remove(idle.pop())
    return columns
