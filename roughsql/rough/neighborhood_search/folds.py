"""Cross-validates a neighborhood method with three nearest neighbours."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from roughsql.progress import Progress
from roughsql.rough.costs import costs_of
from roughsql.rough.method import Task
from roughsql.rough.neighborhood_search.method import Nrs
from roughsql.rough.neighborhood_search.reduct import reduce_space, refuse_too_many
from roughsql.rough.neighborhoods.classifier import classify
from roughsql.rough.neighborhoods.scaling import as_space, distinct_points, fetch_points
from roughsql.rough.neighborhoods.space import Space
from roughsql.table.deck import FOLD
from roughsql.table.folds import Folds

Confusion = Counter[tuple[int, int]]
"""The held-out rows of each actual and predicted label."""


def cross_validate(task: Task, folds: Folds) -> Iterator[tuple[list[str], Confusion]]:
    """For each split, the columns that its training rows choose, δ too, and their score."""
    table, method = task.table, task.method
    assert isinstance(method, Nrs)
    refuse_too_many(table, method, distinct_points(table), "distinct rows")
    costs = costs_of(method.costs, table, task.workspace)
    for number, (training, held) in enumerate(spaces(folds), 1):
        table.engine.progress.stage(f"Fold {number} of {len(folds.splits)}")
        columns = reduce_space(training, method, table.keep, costs, Progress()).columns
        predicted = classify(training, columns, held.coordinates)
        confusion: Confusion = Counter()
        for actual, label, rows in np.column_stack([held.labels, predicted, held.weights]).tolist():
            confusion[actual, label] += rows
        yield table.names(columns), confusion


def spaces(folds: Folds) -> Iterator[tuple[Space, Space]]:
    """Each split's training and held-out rows, both scaled by the training rows' ranges."""
    rows = fetch_points(folds.table, distinct_points(folds.table, [FOLD]))
    space, fold = as_space(folds.table, rows), rows[FOLD].to_numpy()
    is_number = (space.coordinates >= 0) & (space.coordinates <= 1)
    for split in folds.splits:
        trains, tests = np.isin(fold, list(split.train)), np.isin(fold, list(split.test))
        seen = is_number & trains[:, None]
        low = space.coordinates.min(axis=0, where=seen, initial=1)
        span = space.coordinates.max(axis=0, where=seen, initial=0) - low
        # Beyond -1..2 a number differs by the most that a column can from every training value.
        numbers = np.clip((space.coordinates - low) / np.where(span > 0, span, 1), -1, 2)
        scaled = replace(space, coordinates=np.where(is_number, numbers, space.coordinates))
        yield scaled.only(trains).merged(), scaled.only(tests).merged()
