"""`roughsql.reduce`."""

from typing import TYPE_CHECKING, Any, Unpack, overload

from roughsql.api.dry_run import plan
from roughsql.api.job import Request
from roughsql.api.keywords import Column, ForReduce, Off, On
from roughsql.api.signatures import public
from roughsql.constants import CELLS_TO_CHOOSE_ON
from roughsql.errors import InputError
from roughsql.io.outputs.destinations import Destinations
from roughsql.io.sources.database import Database, open_database
from roughsql.io.sources.fields import Source
from roughsql.learn.auto.method import Auto
from roughsql.learn.methods import method_for
from roughsql.options import Comparing
from roughsql.report.dry_run import DryRun
from roughsql.report.reduction import Reduction
from roughsql.rough.method import Method, Task
from roughsql.rough.selection import Selection
from roughsql.sql.workspace import Workspace

if TYPE_CHECKING:
    from roughsql.api.stores import TableDestination


@overload
def reduce(
    source: Any, decision: Column = None, *, dry_run: Off = False, **options: Unpack[ForReduce]
) -> Reduction: ...
@overload
def reduce(
    source: Any, decision: Column = None, *, dry_run: On, **options: Unpack[ForReduce]
) -> DryRun: ...
@overload
def reduce(
    source: Any, decision: Column = None, *, dry_run: bool, **options: Unpack[ForReduce]
) -> Reduction | DryRun: ...
@public
def reduce(
    source: Any, decision: Column = None, *, dry_run: bool = False, **options: Unpack[ForReduce]
) -> Reduction | DryRun:
    """Find the few columns that matter for `decision`, and how they move it.

    `source` is a path, a database address, a pandas, Polars or Arrow table, a DuckDB relation, or
    an open connection with `table=` or `query=`. `decision` defaults to the last column. The kept
    columns and the decision go to the file `output`, or to `output_table` in the source's database.
    `sql` is a file for one SELECT of those columns, with any that `related` tables gave.
    `proof` is a file for plain SQL that shows that the kept columns suffice and are each needed.

    The keywords are the options of `roughsql reduce`, with underscores.

    >>> result = roughsql.reduce("churn.parquet", decision="churned")  # doctest: +SKIP
    >>> result.columns  # doctest: +SKIP
    """
    request = Request.of(source, options, decision, dry_run)
    preparing, searching = request.preparing, request.searching
    replace, table = options["replace"], options["output_table"]
    if table is not None and options["output"] is not None:
        raise InputError("Pass --output or --output-table, not both.")
    if options["proof"] is not None and options["related"]:
        raise InputError("--proof speaks of one table. Make that with --output, and reduce it.")
    wants_proof, comparing = options["proof"] is not None, Comparing.of(options)
    method = method_for(searching, preparing, proof=wants_proof, comparing=comparing)
    with request.workspace() as workspace:
        database = open_database(source, workspace, write=table is not None and not dry_run)
        data = request.read(database, workspace)
        files = Destinations(workspace, replace, data, searching.files)
        output = files.rows(options["output"]) or _table(table, replace, database, data)
        proof = files.text(options["proof"], "SQL")
        select = files.text(options["sql"], "SQL")
        page = files.text(options["html"], "HTML")
        if dry_run:
            then = ["Count the kept columns"]
            return plan(request, data, workspace, then if method.surveys else None)
        task, selection, result = _reduced(data, request, method, workspace, options["verbose"])
        if page is not None:
            page.write(result.to_html())
        if proof is not None:
            from roughsql.api.proof import write_proof

            write_proof(proof, data, task, selection)
        special = filter(None, (preparing.weight, preparing.group, preparing.time))
        names = {*result.columns, *map(data.spelled, special), *data.set_aside}
        kept = [field for field in data.fields if field.name in names - {result.decision}]
        kept.append(data.field(result.decision))
        if select is not None:
            from roughsql.table.related.export import kept_sql

            select.write(kept_sql(data, kept, workspace) + "\n")
        if output is not None:
            workspace.progress.stage("Writing the reduced table")
            output.write(data, kept, as_read=True)
        return result


def _reduced(
    data: Source, request: Request, method: Method, workspace: Workspace, verbose: bool
) -> tuple[Task, Selection, Reduction]:
    if not isinstance(method, Auto):
        selection = (task := method.task(data, request.preparing, workspace)).select()
        return task, selection, Reduction.of(task, selection)
    # The other methods are spared the learners' imports.
    from roughsql.api.answer import answer_report
    from roughsql.learn.auto.reduce import reduce
    from roughsql.learn.design import Design

    design = Design(data, request.preparing, method, workspace, CELLS_TO_CHOOSE_ON, method.label)
    answer = reduce(design, method)
    task = design.task(answer.sample.table)
    return task, answer, answer_report(task, answer, request, verbose)


def _table(
    name: str | None, replace: bool, database: Database | None, data: Source
) -> "TableDestination | None":
    if name is None:
        return None
    from roughsql.api.stores import TableDestination
    from roughsql.models.store import Store, table_name

    if database is None:
        raise InputError("--output-table needs a database as the source. Use --output FILE.")
    name = table_name(name, "--output-table")
    return TableDestination.checked(Store(database), name, replace, data)
