"""Tables in memory as sources. Their libraries are imported only by those who pass them."""

import sys
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import duckdb
from sqlglot import exp

from roughsql.errors import InputError
from roughsql.imported import is_instance
from roughsql.io.sources.fields import Kind, Source, describe
from roughsql.io.sources.files.names import refuse_repeats
from roughsql.sql.engines.duckdb import DuckDB, first_lines
from roughsql.sql.engines.duckdb.engine import definitions_beside

if TYPE_CHECKING:
    import pyarrow as pa


def open_frame(frame: Any, engine: DuckDB) -> Source:
    """Open a pandas, Polars or Arrow table, a DuckDB relation, or a dict of columns."""
    table = as_arrow(frame)
    names = table.column_names
    if not names:
        raise InputError("The table has no columns.")
    refuse_repeats(names, "The table")
    # DuckDB would rename columns that differ only by case.
    relation = engine.register(table.rename_columns([f"cell_{p}" for p in range(len(names))]))
    fields = []
    for position, (field, column) in enumerate(
        zip(describe(engine, relation), table.schema, strict=True), 1
    ):
        # Unordered categories are labels, even if they are numbers.
        is_label = getattr(column.type, "ordered", None) is False
        kind = Kind.NOMINAL if is_label else field.kind
        if hasattr(column.type, "ordered") and field.type.is_type(*exp.DataType.TEXT_TYPES):
            field = replace(field, type=exp.DataType(this=exp.DType.ENUM))
        fields.append(replace(field, name=column.name or f"c{position}", kind=kind))
    source = Source(engine, relation, tuple(fields), "the table")
    if isinstance(frame, duckdb.DuckDBPyRelation):
        return replace(
            source, sql=frame.sql_query(), definitions=partial(definitions_beside, frame)
        )
    return source


def as_arrow(frame: Any) -> "pa.Table":
    """A table that can be scanned many times. Columns already in Arrow's layout aren't copied."""
    import pyarrow as pa

    if is_instance(frame, "DataFrame", "pandas"):
        columns = [_from_pandas(column) for _, column in frame.items()]
        table = pa.table(columns, names=[_pandas_name(name) for name in frame.columns])
    elif is_instance(frame, "LazyFrame", "polars"):
        return as_arrow(frame.collect())
    elif is_instance(frame, "DataFrame", "polars"):
        # Arrow has no integers of 128 bits, and early versions of Polars have no name for them.
        huge = [name for name, type_ in frame.schema.items() if str(type_) == "Int128"]
        table = frame.cast(dict.fromkeys(huge, sys.modules["polars"].Decimal(38, 0))).to_arrow()
    elif isinstance(frame, duckdb.DuckDBPyRelation):
        try:
            table = frame.to_arrow_table()
        except duckdb.Error as error:
            raise InputError(f"The relation failed. {first_lines(error)}") from error
    elif is_instance(frame, "Dataset", "pyarrow.dataset"):
        table = frame.to_table()
    else:
        try:
            table = pa.table(frame)
        except (TypeError, ValueError, pa.ArrowException) as error:
            raise InputError(
                f"A {type(frame).__name__} is not a table that can be read. Pass a file's path, a"
                " pandas, Polars or Arrow table, a DuckDB relation, or a connection with table=."
            ) from error
    return pa.table([_scannable(column) for column in table.columns], names=table.column_names)


def _pandas_name(name: object) -> str:
    return "_".join(filter(None, map(str, name))) if isinstance(name, tuple) else str(name)


def _from_pandas(column: Any) -> "pa.Array":
    """NaN, None, NaT and pd.NA are all missing. A column that Arrow can't type becomes text."""
    import pyarrow as pa

    try:
        array = pa.array(column, from_pandas=True)
        values = array.type.value_type if pa.types.is_dictionary(array.type) else array.type
        if not isinstance(values, pa.ExtensionType):
            return array
    except (pa.ArrowException, TypeError, OverflowError):
        if hasattr(column, "sparse"):
            return _from_pandas(column.sparse.to_dense())
    texts = (None if gap else str(value) for value, gap in zip(column, column.isna(), strict=True))
    return pa.array(texts, pa.large_string())


def _scannable(column: "pa.ChunkedArray") -> "pa.ChunkedArray":
    """The column in a type that DuckDB reads as the user means it."""
    import pyarrow as pa

    if pa.types.is_null(column.type):
        return column.cast(pa.string())
    if pa.types.is_timestamp(column.type) and column.type.unit in ("s", "ms"):
        # DuckDB would compute with them in nanoseconds, which end in 1677 and 2262.
        return column.cast(pa.timestamp("us", column.type.tz))
    if pa.types.is_float16(column.type) or pa.types.is_decimal256(column.type):
        return column.cast(pa.float64())
    return column
