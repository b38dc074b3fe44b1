"""`roughsql.evaluate`."""

from typing import Any, Unpack, overload

from roughsql.api.dry_run import plan
from roughsql.api.job import Request
from roughsql.api.keywords import Column, ForEvaluate, Off, On
from roughsql.api.signatures import public
from roughsql.errors import InputError
from roughsql.fitting.folds import Fold, cross_validate
from roughsql.report.dry_run import DryRun
from roughsql.report.evaluation import Evaluation
from roughsql.search.method import Task
from roughsql.search.methods import method_for
from roughsql.table.binning import Binning
from roughsql.table.folds import deal
from roughsql.table.prepare import prepare


@overload
def evaluate(
    source: Any, decision: Column = None, *, dry_run: Off = False, **options: Unpack[ForEvaluate]
) -> Evaluation: ...
@overload
def evaluate(
    source: Any, decision: Column = None, *, dry_run: On, **options: Unpack[ForEvaluate]
) -> DryRun: ...
@overload
def evaluate(
    source: Any, decision: Column = None, *, dry_run: bool, **options: Unpack[ForEvaluate]
) -> Evaluation | DryRun: ...
@public
def evaluate(
    source: Any, decision: Column = None, *, dry_run: bool = False, **options: Unpack[ForEvaluate]
) -> Evaluation | DryRun:
    """Estimate the accuracy on new rows by stratified cross-validation.

    Each fold chooses its bins and columns and grows its tree on its training rows alone. Under a
    neighborhood method, three nearest neighbours predict in place of a tree. `source` and `options`
    are those of `reduce`, and `full` is that of `fit`. Another `seed` deals other folds.
    """
    request = Request.of(source, options, decision, dry_run)
    preparing, searching = request.preparing, request.searching
    folds, full, seed = options["folds"], options["full"], options["seed"]
    method, binning = method_for(searching, preparing), Binning.parse(preparing.bins)
    if method.on_neighborhoods and full:
        raise InputError("--full doesn't apply here: neighborhood methods are scored by 3-NN.")
    with request.opened() as (data, workspace):
        if dry_run:
            return plan(request, data, workspace)
        task = Task(prepare(data, preparing), binning, method, workspace, assess=False)
        if folds > task.table.rows:
            raise InputError(
                f"{folds:,} folds need as many rows, and {data.name} has {task.table.rows:,} with"
                " a decision. Lower --folds."
            )
        if method.on_neighborhoods:
            return Evaluation.of(task, "3 nearest neighbours", _by_neighbours(task, folds, seed))
        classifier = "full tree" if full else "pruned tree"
        return Evaluation.of(task, classifier, cross_validate(task, folds, seed, full))


def _by_neighbours(task: Task, folds: int, seed: int) -> list[Fold]:
    from roughsql.search.neighborhood.folds import cross_validate

    return [Fold(*result) for result in cross_validate(task, deal(task.table, folds, seed))]
