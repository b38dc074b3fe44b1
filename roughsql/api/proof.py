"""What `reduce` does for `proof=`."""

from roughsql.io.outputs.destinations import TextFile
from roughsql.io.sources.fields import Source
from roughsql.io.sources.standalone import STAND_IN, standalone
from roughsql.rough.method import Task
from roughsql.rough.proof import proof_text
from roughsql.rough.selection import GranuleSelection, Selection


def write_proof(file: TextFile, data: Source, task: Task, selection: Selection) -> None:
    """`data` is the source as it was opened: the proof itself leaves rows out and cuts labels."""
    assert isinstance(selection, GranuleSelection)  # as `Method.check_proof` promises
    table, workspace = task.table, task.workspace
    workspace.progress.stage("Writing the proof")
    source = standalone(data, table.decision, data.reading, workspace)
    file.write(proof_text(selection, source))
    if source.needs_loading and table.source.files:
        workspace.progress.warn(
            f"DuckDB alone can't read {table.source.name} as roughsql does, so {file} reads a"
            f" table named {STAND_IN}. Load the rows there before you run it."
        )
