"""Arrow IPC and Feather files, and Parquet files that stay on their server."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.dataset
import pyarrow.feather
import pyarrow.parquet

from roughsql.io.sources.fields import Source
from roughsql.io.sources.files.formats import Format
from roughsql.io.sources.files.names import refuse_repeats
from roughsql.io.sources.files.staging import different_columns
from roughsql.io.sources.lake.remote import Remote
from roughsql.io.sources.lake.secrecy import reading
from roughsql.io.sources.scan import Batches, open_scan
from roughsql.sql.workspace import Workspace

Opener = Callable[[], Any]
"""Opens a file in which one can seek."""


def open_arrow(name: str, files: Mapping[str, Opener], workspace: Workspace) -> Source:
    parts = {}
    for file, opener in files.items():
        with reading(file, "is damaged, or isn't Arrow"):
            parts[file] = _arrow_part(opener)
    schema = shared_schema({file: schema for file, (schema, _) in parts.items()})

    def batches(columns: list[str]) -> Iterator[Any]:
        for _, read in parts.values():
            yield from read(columns)

    return open_scan(name, schema, batches, workspace)


def open_mapped(path: Path) -> Any:
    return pa.memory_map(str(path))


def open_remote(
    name: str, format_: Format, files: Sequence[Remote], workspace: Workspace
) -> Source:
    """Only the footers are fetched now, and later the columns that a statement uses."""
    if format_ is Format.ARROW:
        return open_arrow(name, {str(file): file.open_seekable for file in files}, workspace)
    with reading(name):
        if len(files) > 1:
            dataset = _dataset(files)
            return open_scan(name, dataset.schema, lambda c: dataset.to_batches(c), workspace)
        opened = workspace.enter_context(files[0].open_seekable())
        file = pyarrow.parquet.ParquetFile(opened, pre_buffer=True)

    def row_groups(columns: list[str]) -> Iterator[pa.Table]:
        return (file.read_row_group(group, columns) for group in range(file.num_row_groups))

    return open_scan(name, shared_schema({name: file.schema_arrow}), row_groups, workspace)


def shared_schema(schemas: Mapping[str, pa.Schema]) -> pa.Schema:
    """The columns of the first file, in types that hold the values of all."""
    (first, expected), *others = schemas.items()
    refuse_repeats(expected.names, first)
    for other, found in others:
        if sorted(found.names) != sorted(expected.names):
            raise different_columns(first, expected.names, other, found.names)
    with reading(first, "and the other files differ in a column's type"):
        return pa.unify_schemas(list(schemas.values()), promote_options="permissive")


def _arrow_part(opener: Opener) -> tuple[pa.Schema, Batches]:
    """Feather 1 and Arrow streams have no index of their columns, so they are read whole."""
    with opener() as file:
        mark = file.read(6)
        file.seek(0)
        if mark != b"ARROW1":
            is_feather = mark.startswith(b"FEA1")
            table = (
                pyarrow.feather.read_table(file)
                if is_feather
                else pa.ipc.open_stream(file).read_all()
            )
            return table.schema, lambda _: [table]
        schema = pa.ipc.open_file(file).schema

    def batches(columns: list[str]) -> Iterator[pa.RecordBatch]:
        wanted = sorted(map(schema.get_field_index, columns))
        with opener() as file:
            reader = pa.ipc.open_file(file, options=pa.ipc.IpcReadOptions(included_fields=wanted))
            yield from map(reader.get_batch, range(reader.num_record_batches))

    return schema, batches


def _dataset(files: Sequence[Remote]) -> Any:
    """As on a disk, folders named key=value give columns, which come first."""
    paths, options = (
        [f.path for f in files],
        {"filesystem": files[0].filesystem, "partitioning": "hive"},
    )
    found = pyarrow.dataset.dataset(paths, **options)
    with ThreadPoolExecutor(16) as pool:
        schemas = pool.map(lambda fragment: fragment.physical_schema, found.get_fragments())
        stored = shared_schema(dict(zip(map(str, files), schemas, strict=True)))
    keys = [field for field in found.schema if field.name not in stored.names]
    return found.replace_schema(pa.schema([*keys, *stored]))
