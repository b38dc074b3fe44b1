"""The live rows of Delta and Iceberg tables, through their own libraries."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from roughsql.errors import InputError, listed
from roughsql.imported import is_instance
from roughsql.io.sources.fields import Source
from roughsql.io.sources.lake.folders import DELTA, HUDI, TableFolder, metadata_files
from roughsql.io.sources.lake.remote import Bucket, s3_endpoint, s3_region
from roughsql.io.sources.lake.secrecy import library, reading, without_secrets
from roughsql.sql.workspace import Workspace


def open_table_folder(found: TableFolder, workspace: Workspace) -> Source:
    name = str(found.metadata or found.folder)
    if found.format == HUDI:
        raise InputError(f"{name} is a Hudi table. Read it through Spark.")
    with reading(f"the {found.format} table {name}"):
        table = _delta(found.folder) if found.format == DELTA else _iceberg(found, workspace)
    source = open_table(table, workspace)
    folder = [found.folder] if isinstance(found.folder, Path) else []
    return replace(source, name=name, files=(*folder, *source.files))


def is_table(value: object) -> bool:
    """Whether it is a `DeltaTable`, or a table that a PyIceberg catalog loaded."""
    return is_instance(value, "DeltaTable", "deltalake") or is_instance(
        value, "Table", "pyiceberg.table"
    )


def open_table(table: Any, workspace: Workspace) -> Source:
    """Every scan reads the version that `table` holds, whatever is written meanwhile."""
    import pyarrow as pa

    from roughsql.io.sources.scan import open_scan

    if is_instance(table, "DeltaTable", "deltalake"):
        address, schema = table.table_uri, pa.schema(table.schema().to_arrow())

        def batches(columns: list[str]) -> Any:
            # The library's own reader would block every other thread while it waits.
            return pa.RecordBatchReader.from_stream(table.scan(columns))

    else:
        address, schema = table.location(), table.schema().as_arrow()

        def batches(columns: list[str]) -> Any:
            return table.scan(selected_fields=tuple(columns)).to_arrow_batch_reader()

    name = without_secrets(address).rstrip("/")
    folder = Path(unquote(re.sub("^file:(//)?", "", name)))
    source = open_scan(name, schema, batches, workspace)
    return replace(source, files=(folder,) if folder.is_dir() else ())


def _delta(folder: Path | Bucket) -> Any:
    deltalake = library("deltalake", "delta", "a Delta table")
    if isinstance(folder, Path):
        return deltalake.DeltaTable(folder.absolute())
    options = {"aws_region": folder.filesystem.region} if folder.scheme == "s3" else {}
    if options and (endpoint := s3_endpoint()):
        plain = str(endpoint.startswith("http://")).lower()
        options |= {"aws_endpoint_url": endpoint, "allow_http": plain}
    return deltalake.DeltaTable(str(folder), storage_options=options)


def _iceberg(found: TableFolder, workspace: Workspace) -> Any:
    """Not `StaticTable.from_metadata`: that lets the table's properties choose code and hosts."""
    library("pyiceberg", "iceberg", "an Iceberg table")
    from pyiceberg.catalog.noop import NoopCatalog
    from pyiceberg.io.pyarrow import PyArrowFileIO
    from pyiceberg.serializers import FromInputFile
    from pyiceberg.table import StaticTable

    file = found.metadata or _current_metadata(found.folder, workspace)
    address = str(file.absolute() if isinstance(file, Path) else file)
    settings = {"s3.endpoint": s3_endpoint(), "s3.region": s3_region()}
    files = PyArrowFileIO({key: value for key, value in settings.items() if value})
    metadata = FromInputFile.table_metadata(files.new_input(address))
    return StaticTable(("table",), metadata, address, files, NoopCatalog("none"))


def _current_metadata(folder: Path | Bucket, workspace: Workspace) -> Path | Bucket:
    """The version with the highest number.

    The folder's hint is written after a commit, and may lag. So as Iceberg does, start from it and
    go on while there is a next version.
    """
    numbers = {file: re.match(r"v?(\d*)", file.name) for file in metadata_files(folder)}
    versions = {file: int(match[1] or -1) for file, match in numbers.items() if match}
    hinted = _hinted(folder, versions)
    number = max(versions.values()) if hinted is None else versions[hinted]
    while number + 1 in versions.values():
        number += 1
    if hinted is not None and number == versions[hinted]:
        return hinted
    newest, *rivals = (file for file in versions if versions[file] == number)
    if rivals:
        raise InputError(
            f"Only its catalog knows which version of {folder} is current. Name one of these files"
            f" in its metadata folder: {listed(sorted(file.name for file in (newest, *rivals)))}."
        )
    if hinted is None or not newest.name.startswith("v"):  # A file named v7 is itself the commit.
        workspace.progress.warn(
            f"{folder}: reading the newest version, {newest.name}. If the table's catalog points to"
            " another file, name that one."
        )
    return newest


def _hinted(folder: Path | Bucket, files: Iterable[Path | Bucket]) -> Path | Bucket | None:
    hint = folder / "metadata" / "version-hint.text"
    if not hint.is_file():
        return None
    with hint.open("rb") as stream:
        version = stream.read().decode().strip()
    named = (f for f in files if version in (f.name, f.name.partition(".")[0].removeprefix("v")))
    return next(named, None)
