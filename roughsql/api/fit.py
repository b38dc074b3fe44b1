"""`roughsql.fit`."""

from dataclasses import replace as changed
from typing import Any, Unpack, overload

from roughsql.api.background import leak_notes_on, notes_on
from roughsql.api.dry_run import plan
from roughsql.api.fitted import Fitted
from roughsql.api.job import Request
from roughsql.api.keywords import Column, ForFit, Off, On
from roughsql.api.signatures import public
from roughsql.api.stores import ModelDestination
from roughsql.constants import CELLS_TO_FIT_ON
from roughsql.io.sources.database import open_database, same_database
from roughsql.learn.design import Design
from roughsql.learn.fitting.fit import fit_model
from roughsql.learn.fitting.learners import learner_for
from roughsql.learn.methods import method_for
from roughsql.models.model import Model
from roughsql.models.profile import profiled
from roughsql.models.scorecard.model import Scorecard
from roughsql.models.store import table_name
from roughsql.models.tree.extents import check_key, extents
from roughsql.models.tree.model import Tree
from roughsql.options import Comparing, Modelling, Preparing, Reading, Searching, directions
from roughsql.report.dry_run import DryRun
from roughsql.report.methods import explain
from roughsql.report.notes import constraint_notes, doubt_notes, identifier_notes
from roughsql.report.numbers import plural
from roughsql.rough.concept_tree.fit import fit_full_tree
from roughsql.table.cuts import CUTS_USAGE, SPECIAL_USAGE, written_cuts


@overload
def fit(
    source: Any, decision: Column = None, *, dry_run: Off = False, **options: Unpack[ForFit]
) -> Fitted: ...
@overload
def fit(
    source: Any, decision: Column = None, *, dry_run: On, **options: Unpack[ForFit]
) -> DryRun: ...
@overload
def fit(
    source: Any, decision: Column = None, *, dry_run: bool, **options: Unpack[ForFit]
) -> Fitted | DryRun: ...
@public
def fit(
    source: Any, decision: Column = None, *, dry_run: bool = False, **options: Unpack[ForFit]
) -> Fitted | DryRun:
    """Fit a tree, a scorecard or rules for `decision`, and with `into`, store it there as tables.

    `source` and `options` are those of `reduce`. `model` is "tree", "scorecard" or "rules".
    `full` grows the paper's whole tree. `key` is a column that names the rows: each row's leaf is
    then recorded under it.

    >>> tree = roughsql.fit("churn.parquet", decision="churned")  # doctest: +SKIP
    >>> tree.rules(limit=5)  # doctest: +SKIP
    >>> tree.predict("this_month.parquet")  # doctest: +SKIP
    """
    request = Request.of(source, options, decision, dry_run)
    preparing, searching = request.preparing, request.searching
    into, full, key, replace = options["into"], options["full"], options["key"], options["replace"]
    name = table_name(options["name"], "--name")
    comparing = Comparing.of(options)
    learner = learner_for(Modelling.of(options), comparing, preparing.bins)
    method = method_for(searching, preparing, tree=True, full=full, comparing=comparing)
    recorded = _recorded(preparing, searching, request.reading, learner.options, comparing) | {
        "full": full,
        "key": key,
    }
    with request.workspace() as workspace:
        is_shared = into is not None and same_database(source, into)
        database = open_database(source, workspace, write=is_shared and not dry_run)
        data = request.read(database, workspace, shows_rows=key is not None)
        store = ModelDestination(into, name, replace, workspace, database if is_shared else None)
        if into is not None:
            store.check(key is not None, data)
        if key is not None:
            key = data.spelled(key)
            check_key(data, key, preparing, scan=not dry_run)
            preparing = preparing.without(key)
        if dry_run:
            scans = ["Fit the points of a number"] * (learner.name == Scorecard.kind)
            scans += ["Count the rules", "List each column's categories, if the sample lacks some"]
            then = scans if method.surveys and not full and key is None else None
            return plan(changed(request, preparing=preparing), data, workspace, then)
        recorded |= {"source": data.title} if data.title else {}
        doubts: list[str] = []
        if full:
            task = changed(method.task(data, preparing, workspace), assess=False)
            tree, selection = fit_full_tree(task, recorded)
            model: Model = profiled(tree, task.table)
        else:
            label = learner.label(searching.label)
            design = Design(data, preparing, method, workspace, CELLS_TO_FIT_ON, label)
            model, (sample, draft, selection) = fit_model(design, learner, recorded)
            task = design.task(sample.table)
            quality = model.findings.quality if model.findings else None
            doubts = doubt_notes(design.doubts(sample))
            doubts += notes_on(
                sample, not quality or quality.signal, quality, draft.learnt.predictions
            )
            doubts += leak_notes_on(sample, sample.table.names(draft.gains), quality)
            doubts += constraint_notes(sample, draft.constrained)
        if isinstance(model, Scorecard) and learner.scale:
            model = model.on_scale(learner.scale)
        model, table = model.read_from(data), task.table

        query = extents(model, table, key) if key is not None and isinstance(model, Tree) else None
        stays = is_shared and database is not None and data.engine is database.engine
        fetched = None if query is None or stays else data.engine.fetch_arrow(query)
        set_aside = dict(table.set_aside) | ({} if key is None else {key: "key"})
        notes = explain(task, selection).notes if selection else identifier_notes(table)
        notes += doubts
        if table.unlabelled:
            notes.append(f"Left out: {plural(table.unlabelled, 'row')} with no decision.")
        if into is None:
            return Fitted(model, set_aside, notes, extents=fetched)
        workspace.progress.stage("Storing the model")
        database, tables = store.save(model, query if stays else fetched)
        notes.append(f"Stored in {database.name}: {', '.join(tables)}")
        return Fitted(model, set_aside, notes, tables, database.engine.dialect.name, fetched)


def _recorded(
    preparing: Preparing,
    searching: Searching,
    reading: Reading,
    modelling: Modelling,
    comparing: Comparing,
) -> dict[str, Any]:
    """The options as a model keeps them. An address or a query could hold a password."""
    if searching.costs is not None:
        files = searching.files
        searching = changed(searching, costs=files[0].name if files else "a table")
    cuts, special = (
        [f"{name}={','.join(map(str, some))}" for name, some in written_cuts(given, usage)]
        for given, usage in ((preparing.cuts, CUTS_USAGE), (preparing.special, SPECIAL_USAGE))
    )
    preparing = changed(preparing, cuts=cuts or (), special=special or ())
    given = preparing.given() | searching.given() | changed(reading, query=None).given()
    monotone = [
        f"{x}={'up' if way > 0 else 'down'}" for x, way in directions(modelling.monotone).items()
    ]
    given |= comparing.given() | changed(modelling, monotone=monotone or (), special=()).given()
    return {name: _plain(value) for name, value in given.items()}


def _plain(value: Any) -> Any:
    if isinstance(value, str | int | float):
        return value
    return list(map(str, value)) if hasattr(value, "__iter__") else str(value)
