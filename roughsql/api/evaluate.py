"""`roughsql.evaluate`."""

from dataclasses import replace
from typing import Any, Unpack, overload

from roughsql.api.background import leak_notes_on, notes_on
from roughsql.api.dry_run import plan
from roughsql.api.job import Request
from roughsql.api.keywords import Column, ForEvaluate, Off, On
from roughsql.api.signatures import public
from roughsql.constants import CELLS_TO_FIT_ON
from roughsql.io.outputs.destinations import Destinations
from roughsql.learn.design import Design
from roughsql.learn.evaluation.cross_validation import (
    cross_validate,
    cross_validate_full_tree,
    cross_validate_neighbours,
)
from roughsql.learn.fitting.learners import learner_for
from roughsql.learn.methods import method_for
from roughsql.options import Comparing, Modelling
from roughsql.report.dry_run import DryRun
from roughsql.report.evaluation import Evaluation
from roughsql.report.notes import doubt_notes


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
    """Estimate how a model does on new rows, by cross-validation.

    Each fold chooses its columns and cuts and fits its model on its training rows alone. Under a
    neighborhood method, three nearest neighbours predict in place of a tree. The options are those
    of `fit`. Another `seed` deals other folds.
    """
    request = Request.of(source, options, decision, dry_run)
    preparing, searching = request.preparing, request.searching
    folds, full, seed = options["folds"], options["full"], options["seed"]
    comparing = Comparing.of(options)
    learner = learner_for(Modelling.of(options), comparing, preparing.bins)
    method = method_for(searching, preparing, tree=True, full=full, comparing=comparing)
    if method.on_neighborhoods:
        method_for(searching, preparing)
        learner.options.refuse_all_but((), "a neighborhood method, which is scored by 3-NN")
    with request.opened() as (data, workspace):
        files = Destinations(workspace, options["replace"], data, searching.files)
        page = files.text(options["html"], "HTML")
        if dry_run:
            return plan(request, data, workspace, [] if method.surveys and not full else None)
        if not (full or method.on_neighborhoods):
            label = learner.label(searching.label)
            design = Design(data, preparing, method, workspace, CELLS_TO_FIT_ON, label, folds, seed)
            found = cross_validate(design, learner)
            assert found.sample
            is_clear = not found.quality or found.quality.signal
            notes = doubt_notes(design.doubts(found.sample))
            notes += notes_on(found.sample, is_clear, found.quality, found.predictions)
            used = sorted({name for names in found.columns for name in names})
            notes += leak_notes_on(found.sample, used, found.quality)
            result = Evaluation.of(method.name, learner.title, found, notes)
        else:
            task = replace(method.task(data, preparing, workspace), assess=False)
            if full:
                found = cross_validate_full_tree(task, folds, seed, searching.label)
            else:
                found = cross_validate_neighbours(task, folds, seed)
            title = "full tree" if full else "3 nearest neighbours"
            result = Evaluation.of(method.name, title, found, [])
        if page is not None:
            page.write(result.to_html())
        return result
