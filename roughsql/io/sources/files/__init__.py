"""Files as sources.

Parquet and Arrow files and the tables of a lake are scanned where they lie. Statistical files are
read into memory. Every other format is loaded once into a table of text cells (`staging`), whose
columns get their kinds from all rows (`sources.text`).
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from roughsql.errors import InputError
from roughsql.io.sources.fields import Source
from roughsql.io.sources.files.declared.load import PARSERS, load_declared
from roughsql.io.sources.files.delimited import load_delimited
from roughsql.io.sources.files.excel import load_excel
from roughsql.io.sources.files.formats import STATISTICAL, Format, scannable_format
from roughsql.io.sources.files.inputs import InputFile, fetch_inputs, find_inputs
from roughsql.io.sources.files.jsonl import load_jsonl, with_quoted_codes
from roughsql.io.sources.files.locations import find_files, locate
from roughsql.io.sources.files.parquet import open_parquet
from roughsql.io.sources.files.staging import Staging
from roughsql.io.sources.lake.folders import table_around, table_at
from roughsql.io.sources.lake.remote import Remote
from roughsql.io.sources.lake.tables import open_table_folder
from roughsql.io.sources.style import Style
from roughsql.io.sources.text.columns import TEXT_OPTIONS
from roughsql.options import Reading
from roughsql.sql.workspace import Workspace

LOADERS: dict[Format, Callable[[InputFile, Staging], None]] = {
    Format.DELIMITED: load_delimited,
    Format.EXCEL: load_excel,
    Format.JSON: load_jsonl,
    **dict.fromkeys(PARSERS, load_declared),
}
OPTIONS: dict[Format, tuple[str, ...]] = {
    Format.DELIMITED: ("header", "separator", "encoding", "missing", "decimal", "date_format"),
    Format.EXCEL: ("sheet", "header", "missing", "decimal", "date_format"),
    Format.JSON: ("encoding", "missing", "decimal", "date_format"),
    Format.PARQUET: TEXT_OPTIONS,
    Format.ARROW: TEXT_OPTIONS,
    **dict.fromkeys(PARSERS, ("encoding", "missing")),
    **dict.fromkeys(STATISTICAL, ("encoding", *TEXT_OPTIONS)),
    Format.SPSS_PORTABLE: TEXT_OPTIONS,
}


def open_files(
    location: str, reading: Reading, workspace: Workspace, usual: Style | None = None
) -> Source:
    """Open a path, an address, a glob, a table's folder, or "-" for standard input.

    `usual` is how a model's table was written, if these rows are to be scored.
    """
    if location == "-":
        return _open_inputs(location, find_inputs(location, workspace), reading, workspace, usual)
    place = locate(location)
    if table := table_at(place):
        reading.refuse_all_but(TEXT_OPTIONS, f"the {table.format} format")
        return open_table_folder(table, workspace)
    found = find_files(place)
    remote = [file for file, member in found if isinstance(file, Remote) and member is None]
    format_ = scannable_format(remote[0]) if remote else None
    if format_ is None:
        inputs = fetch_inputs(found, workspace)
        source = _open_inputs(str(place), inputs, reading, workspace, usual)
        format_ = inputs[0].format
    else:
        from roughsql.io.sources.files.arrow import open_remote

        reading.refuse_all_but(OPTIONS[format_], format_)
        source = open_remote(str(place), format_, remote, workspace)
    if format_ is Format.PARQUET and len(found) == 1 and (table := table_around([place])):
        workspace.progress.warn(f"{place} is only one file of {table.advice}")
    return source


def _open_inputs(
    location: str,
    inputs: Sequence[InputFile],
    reading: Reading,
    workspace: Workspace,
    usual: Style | None,
) -> Source:
    if reading.header is not None or reading.separator is not None:
        inputs = [file.undeclared() for file in inputs]
    first = inputs[0]
    for other in inputs:
        if other.format is not first.format:
            raise InputError(
                f"{first.name} is {first.format}, but {other.name} is {other.format}."
                " Use a pattern that matches one format."
            )
    reading.refuse_all_but(OPTIONS[first.format], first.format)
    name = first.name if len(inputs) == 1 else location
    files = _origins(inputs)
    if first.format not in LOADERS:
        return replace(_open_typed(name, inputs, reading, workspace), files=files)
    workspace.progress.stage(f"Reading {name}")
    staging = Staging(name, reading, workspace, usual)
    for file in inputs:
        LOADERS[first.format](file, staging)
    source = staging.source(files)
    return with_quoted_codes(source) if first.format is Format.JSON else source


def _open_typed(
    name: str, inputs: Sequence[InputFile], reading: Reading, workspace: Workspace
) -> Source:
    if inputs[0].format is Format.PARQUET:
        return Source(workspace.local, *open_parquet(inputs, workspace.local), name)
    if inputs[0].format is Format.ARROW:
        from roughsql.io.sources.files.arrow import open_arrow, open_mapped

        return open_arrow(name, {f.name: partial(open_mapped, f.path) for f in inputs}, workspace)
    from roughsql.io.sources.files.stats import open_stats

    workspace.progress.stage(f"Reading {name}")
    return open_stats(name, inputs, reading.encoding, workspace)


def _origins(inputs: Sequence[InputFile]) -> tuple[Path, ...]:
    every = [*inputs, *(file.companion for file in inputs if file.companion)]
    return tuple(dict.fromkeys(file.origin for file in every if file.origin))
