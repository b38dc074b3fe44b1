"""Cross-validates a neighborhood method with three nearest neighbours."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from roughsql.neighborhoods.classifier import classify
from roughsql.neighborhoods.space import Space
from roughsql.progress import Progress
from roughsql.search.costs import costs_of
from roughsql.search.method import Task
from roughsql.search.neighborhood.method import Nrs
from roughsql.search.neighborhood.reduct import load, reduce_space
from roughsql.search.selection import Selection


@dataclass(frozen=True)
class Fold:
    selection: Selection
    confusion: Counter[tuple[int, int]]
    """The held-out rows of each actual and predicted label."""


def cross_validate(task: Task, folds: int, seed: int = 0) -> list[Fold]:
    """Each fold scales the columns, and chooses δ and its columns, on its training rows alone."""
    table, method = task.table, task.method
    assert isinstance(method, Nrs)
    costs = costs_of(method.costs, table, task.workspace)
    results: list[Fold] = []
    for training, held in split(load(table, method), folds, seed):
        table.engine.progress.stage(f"Fold {len(results) + 1} of {folds}")
        selection = reduce_space(training, method, table.keep, costs, Progress())
        predicted = classify(training, selection.columns, held.coordinates)
        confusion: Counter[tuple[int, int]] = Counter()
        for actual, label, rows in np.column_stack([held.labels, predicted, held.weights]).tolist():
            confusion[actual, label] += rows
        results.append(Fold(selection, confusion))
    return results


def split(space: Space, folds: int, seed: int = 0) -> Iterator[tuple[Space, Space]]:
    """Stratified training and held-out rows, both scaled by the training rows' ranges.

    The points are shuffled within their labels and their rows dealt in turn, so equal rows fall
    on both sides.
    """
    deck = np.lexsort([np.random.default_rng(seed).permutation(len(space)), space.labels])
    last = np.empty(len(space), np.int64)
    last[deck] = space.weights[deck].cumsum()
    is_number = (space.coordinates >= 0) & (space.coordinates <= 1)
    for fold in range(folds):
        held = (last + fold) // folds - (last + fold - space.weights) // folds
        seen = is_number & (held < space.weights)[:, None]
        low = space.coordinates.min(axis=0, where=seen, initial=1)
        span = space.coordinates.max(axis=0, where=seen, initial=0) - low
        # Beyond -1..2 a number differs by the most that a column can from every training value.
        numbers = np.clip((space.coordinates - low) / np.where(span > 0, span, 1), -1, 2)
        scaled = replace(space, coordinates=np.where(is_number, numbers, space.coordinates))
        training, test = (
            replace(scaled, weights=w).only(w > 0) for w in (space.weights - held, held)
        )
        yield training, test
