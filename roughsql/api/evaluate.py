"""`roughsql.evaluate`."""

from typing import Any

from roughsql.api.dry_run import with_dry_run
from roughsql.api.job import opened
from roughsql.errors import InputError
from roughsql.fitting.folds import Fold, cross_validate
from roughsql.options import Preparing, Searching
from roughsql.report.evaluation import Evaluation
from roughsql.search.method import Task
from roughsql.search.methods import method_for
from roughsql.table.binning import Binning
from roughsql.table.prepare import prepare


@with_dry_run
def evaluate(
    source: Any,
    decision: str | None = None,
    *,
    folds: int = 10,
    full: bool = False,
    seed: int = 0,
    **options: Any,
) -> Evaluation:
    """Estimate the accuracy on new rows by stratified cross-validation.

    Each fold chooses its bins and columns and grows its tree on its training rows alone. Under a
    neighborhood method, three nearest neighbours predict in place of a tree. `source` and `options`
    are those of `reduce`, and `full` is that of `fit`. Another `seed` deals other folds.
    """
    options["decision"] = decision
    preparing, searching = Preparing.take(options), Searching.take(options)
    method, binning = method_for(searching, preparing), Binning.parse(preparing.bins)
    if method.on_neighborhoods and full:
        raise InputError("--full doesn't apply here: neighborhood methods are scored by 3-NN.")
    if not (isinstance(folds, int) and folds >= 2):
        raise InputError(f"--folds takes a whole number from 2, not {folds!r}.")
    if not (isinstance(seed, int) and seed >= 0):
        raise InputError(f"--seed takes a whole number from 0, not {seed!r}.")
    with opened(source, options, Preparing, Searching) as (data, workspace):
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

    results = cross_validate(task, folds, seed)
    return [Fold(task.table.names(fold.selection.columns), fold.confusion) for fold in results]
