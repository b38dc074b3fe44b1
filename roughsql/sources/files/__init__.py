"""Files as sources.

Parquet is scanned where it lies. Every other format is loaded once into a table of text cells
(`cells`), whose columns get their kinds from all rows (`kinds`).
"""

from roughsql.errors import InputError
from roughsql.options import Reading
from roughsql.sources.fields import Source
from roughsql.sources.files.arff import load_arff
from roughsql.sources.files.cells import Cells
from roughsql.sources.files.delimited import load_delimited
from roughsql.sources.files.excel import load_excel
from roughsql.sources.files.inputs import Format, find_inputs
from roughsql.sources.files.jsonl import load_jsonl
from roughsql.sources.files.kinds import text_fields
from roughsql.sources.files.parquet import open_parquet
from roughsql.workspace import Workspace

LOADERS = {
    Format.DELIMITED: load_delimited,
    Format.ARFF: load_arff,
    Format.EXCEL: load_excel,
    Format.JSON: load_jsonl,
}
OPTIONS = {
    Format.DELIMITED: ("header", "separator", "encoding", "missing", "decimal", "date_format"),
    Format.ARFF: ("encoding", "missing"),
    Format.EXCEL: ("sheet", "header", "missing", "decimal", "date_format"),
    Format.JSON: ("encoding", "missing", "decimal", "date_format"),
    Format.PARQUET: (),
}


def open_files(
    location: str, reading: Reading, workspace: Workspace, usual: Reading | None = None
) -> Source:
    """Open a path, a glob, or "-" for standard input.

    `usual` comes from a model, which has settled the kinds. Its options count where they apply to
    the format and `reading` leaves them open.
    """
    inputs = find_inputs(location, workspace)
    first = inputs[0]
    for other in inputs:
        if other.format is not first.format:
            raise InputError(
                f"{first.name} is {first.format}, but {other.name} is {other.format}."
                " Use a pattern that matches one format."
            )
    reading.refuse_all_but(OPTIONS[first.format], first.format)
    if usual is not None:
        fitting = {name: getattr(usual, name) for name in OPTIONS[first.format]}
        reading = Reading(**fitting | reading.given())
    if reading.decimal not in (None, ".", ","):
        raise InputError(f"--decimal takes a point or a comma, not {reading.decimal!r}.")
    name = first.name if len(inputs) == 1 else location
    files = tuple(file.origin for file in inputs if file.origin)
    if first.format is Format.PARQUET:
        relation, fields = open_parquet(inputs, workspace.local)
        return Source(workspace.local, relation, fields, name, files)
    workspace.progress.stage(f"Reading {name}")
    cells = Cells(name, reading, workspace)
    for file in inputs:
        LOADERS[first.format](file, cells)
    fields = text_fields(cells, explain=usual is None)
    return Source(workspace.local, cells.table, fields, name, files, cells.decision)
