"""What `reduce` does for `proof=`."""

from pathlib import Path

from roughsql.atomic import atomic_file, check_target
from roughsql.errors import InputError
from roughsql.options import Reading, Searching
from roughsql.report.proof import proof_text
from roughsql.search.method import Task
from roughsql.search.selection import GranuleSelection, Selection
from roughsql.sources.fields import Source
from roughsql.sources.lineage import files_read
from roughsql.sources.standalone import STAND_IN, standalone


def check_proof(
    path: Path, output: Path | None, replace: bool, searching: Searching, source: Source
) -> None:
    """Refuse a proof that can't be written."""
    if output is not None and output.resolve() == path.resolve():
        raise InputError(f"--proof and --output both name {path}. Give each a file of its own.")
    check_target(path, replace, [*files_read(source), *searching.files])


def write_proof(path: Path, task: Task, selection: Selection, reading: Reading) -> None:
    assert isinstance(selection, GranuleSelection)  # as `Method.check_proof` promises
    table, workspace = task.table, task.workspace
    workspace.progress.stage("Writing the proof")
    source = standalone(table.source, table.decision, reading, workspace)
    with atomic_file(path) as draft:
        draft.write_text(proof_text(selection, source), encoding="utf-8", newline="")
    if source.needs_loading and table.source.files:
        workspace.progress.warn(
            f"DuckDB alone can't read {table.source.name} as roughsql does, so {path} reads a"
            f" table named {STAND_IN}. Load the rows there before you run it."
        )
