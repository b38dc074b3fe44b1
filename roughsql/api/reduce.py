"""`roughsql.reduce`."""

from os import PathLike
from pathlib import Path
from typing import Any

from roughsql.api.dry_run import with_dry_run
from roughsql.api.job import opened
from roughsql.options import Preparing, Reading, Searching
from roughsql.outputs.files import check_output, write_table
from roughsql.report.reduction import Reduction
from roughsql.search.method import Task
from roughsql.search.methods import method_for
from roughsql.sources.lineage import files_read
from roughsql.table.binning import Binning
from roughsql.table.prepare import prepare


@with_dry_run
def reduce(
    source: Any,
    decision: str | None = None,
    *,
    output: str | PathLike[str] | None = None,
    proof: str | PathLike[str] | None = None,
    replace: bool = False,
    **options: Any,
) -> Reduction:
    """Find a few columns that decide `decision` as well as all columns do.

    `source` is a path, a database address, a pandas, Polars or Arrow table, a DuckDB relation, or
    an open connection with `table=` or `query=`. `decision` defaults to the last column. `output`
    is a file to which the kept columns and the decision are written. `proof` is a file for plain
    SQL that shows that the kept columns suffice, and that each is needed.

    `options` are those of `roughsql reduce`, with underscores: `method`, `columns`, `exclude`,
    `keep`, `nominal`, `numeric`, `bins`, `tolerance`, `sample`, `costs`, `delta`, `beta`, `rho`,
    `time_limit`, `memory_limit`, `show_sql`, and those for reading, such as `sheet`.

    >>> result = roughsql.reduce("churn.parquet", decision="churned")  # doctest: +SKIP
    >>> result.columns  # doctest: +SKIP
    """
    options["decision"] = decision
    preparing, searching = Preparing.take(options), Searching.take(options)
    method = method_for(searching, preparing, proof=proof is not None)
    binning = Binning.parse(preparing.bins)
    reading = Reading.take(dict(options))
    with opened(source, options, Preparing, Searching) as (data, workspace):
        if output is not None:
            check_output(Path(output), replace, [*files_read(data), *searching.files])
        if proof is not None:
            from roughsql.api.proof import check_proof, write_proof

            check_proof(Path(proof), Path(output) if output else None, replace, searching, data)
        task = Task(prepare(data, preparing), binning, method, workspace)
        result = Reduction.of(task, selection := task.select())
        if proof is not None:
            write_proof(Path(proof), task, selection, reading)
        if output is not None:
            workspace.progress.stage("Writing the reduced table")
            kept = [field for field in data.fields if field.name in result.columns]
            write_table(data, [*kept, data.field(result.decision)], Path(output), workspace)
        return result
