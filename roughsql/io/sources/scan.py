"""A table that a library reads in Arrow batches, as a source that DuckDB scans in place."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from types import SimpleNamespace
from typing import Any

import pyarrow as pa
import pyarrow.dataset

from roughsql.io.sources.fields import Source
from roughsql.io.sources.frames import as_arrow, open_frame
from roughsql.io.sources.lake.secrecy import reading
from roughsql.sql.workspace import Workspace

KEPT_BYTES = 128_000_000
"""The columns of a scan stay in memory up to this size, so a small table is fetched once."""

Batches = Callable[[list[str]], Iterable[Any]]
"""Given the names of some columns, reads tables or record batches that hold them."""


def open_scan(name: str, schema: pa.Schema, batches: Batches, workspace: Workspace) -> Source:
    """Each statement reads only the columns that it uses, and never holds all their rows."""
    schema = pa.schema([field.with_type(_without_views(field.type)) for field in schema])
    empty = as_arrow(schema.empty_table())
    source = open_frame(empty, workspace.local)
    scan = _Scan(name, empty.schema, [field.raw.name for field in source.fields], batches)
    workspace.push(scan.raise_failure)
    # pandas puts its index last, where it would be taken for the decision.
    fields = sorted(source.fields, key=lambda field: not field.name.startswith("__index_level_"))
    relation = workspace.local.register(scan)
    return replace(source, relation=relation, fields=tuple(fields), name=name)


class _Scan(pyarrow.dataset.Dataset):  # type: ignore[misc]
    """DuckDB asks a dataset for its `schema`, and for a `scanner` with the columns and filter."""

    def __init__(self, name: str, stored: pa.Schema, cells: Sequence[str], batches: Batches):
        self._name, self._batches = name, batches
        self._names = dict(zip(cells, stored.names, strict=True))
        self._schema = pa.schema(zip(cells, stored.types, strict=True))
        self._kept: pa.Table | None = None
        self._failure: BaseException | None = None

    @property
    def schema(self) -> pa.Schema:
        return self._schema

    def scanner(self, columns: list[str] | None = None, filter: Any = None) -> Any:
        wanted = columns or self._schema.names
        needed = {*wanted, *re.findall(r"\w+", str(filter))}

        def batches() -> Iterator[pa.RecordBatch]:
            try:
                for table in self._tables([cell for cell in self._names if cell in needed]):
                    kept = table if filter is None else table.filter(filter)
                    yield from kept.select(wanted).to_batches()
            except GeneratorExit:
                raise
            except BaseException as failure:
                self._failure = failure
                raise

        reader = pa.RecordBatchReader.from_batches(self._schema_of(wanted), batches())
        return SimpleNamespace(to_reader=lambda: reader)

    def raise_failure(self, kind: Any, error: BaseException | None, trace: Any) -> None:
        """DuckDB wraps what a scan raises, Ctrl-C too, in an error of its own."""
        if error is not None and self._failure is not None:
            raise self._failure from None

    def _tables(self, cells: list[str]) -> Iterator[pa.Table]:
        if self._kept is not None and set(cells) <= set(self._kept.column_names):
            yield self._kept.select(cells)
            return
        names, schema = [self._names[cell] for cell in cells], self._schema_of(cells)
        tables, size = [schema.empty_table()], 0
        with reading(self._name):
            for batch in self._batches(names):
                table = pa.table(batch).select(names).rename_columns(cells).cast(schema)
                size += table.nbytes
                tables.append(table)
                if size > KEPT_BYTES:
                    tables.clear()
                yield table
        if tables and (self._kept is None or len(cells) >= self._kept.num_columns):
            self._kept = pa.concat_tables(tables)

    def _schema_of(self, cells: Sequence[str]) -> pa.Schema:
        return pa.schema([self._schema.field(cell) for cell in cells])


def _without_views(type_: pa.DataType) -> pa.DataType:
    """Arrow can't filter string views, which Polars and DataFusion write."""
    if pa.types.is_dictionary(type_):
        return pa.dictionary(pa.int32(), _without_views(type_.value_type), type_.ordered)
    views = {pa.string_view(): pa.large_string(), pa.binary_view(): pa.large_binary()}
    return next((plain for view, plain in views.items() if view == type_), type_)
