"""`roughsql.reduce`."""

from pathlib import Path
from typing import Any, Unpack, overload

from roughsql.api.dry_run import plan
from roughsql.api.job import Request
from roughsql.api.keywords import Column, ForReduce, Off, On
from roughsql.api.signatures import public
from roughsql.outputs.files import check_output, write_table
from roughsql.report.dry_run import DryRun
from roughsql.report.reduction import Reduction
from roughsql.search.method import Task
from roughsql.search.methods import method_for
from roughsql.sources.lineage import files_read
from roughsql.table.binning import Binning
from roughsql.table.prepare import prepare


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
    """Find a few columns that decide `decision` as well as all columns do.

    `source` is a path, a database address, a pandas, Polars or Arrow table, a DuckDB relation, or
    an open connection with `table=` or `query=`. `decision` defaults to the last column. `output`
    is a file to which the kept columns and the decision are written. `proof` is a file for plain
    SQL that shows that the kept columns suffice, and that each is needed.

    The keywords are the options of `roughsql reduce`, with underscores.

    >>> result = roughsql.reduce("churn.parquet", decision="churned")  # doctest: +SKIP
    >>> result.columns  # doctest: +SKIP
    """
    request = Request.of(source, options, decision, dry_run)
    preparing, searching = request.preparing, request.searching
    output, proof, replace = options["output"], options["proof"], options["replace"]
    method = method_for(searching, preparing, proof=proof is not None)
    binning = Binning.parse(preparing.bins)
    with request.opened() as (data, workspace):
        if output is not None:
            check_output(Path(output), replace, [*files_read(data), *searching.files])
        if proof is not None:
            from roughsql.api.proof import check_proof, write_proof

            check_proof(Path(proof), Path(output) if output else None, replace, searching, data)
        if dry_run:
            return plan(request, data, workspace)
        task = Task(prepare(data, preparing), binning, method, workspace)
        result = Reduction.of(task, selection := task.select())
        if proof is not None:
            write_proof(Path(proof), task, selection, request.reading)
        if output is not None:
            workspace.progress.stage("Writing the reduced table")
            kept = [field for field in data.fields if field.name in result.columns]
            write_table(data, [*kept, data.field(result.decision)], Path(output), workspace)
        return result
