"""Parquet, scanned where it lies."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from sqlglot import exp

from roughsql.errors import InputError, RoughSQLError
from roughsql.io.sources.fields import Field, describe
from roughsql.io.sources.files.inputs import InputFile, path_literal
from roughsql.io.sources.files.names import refuse_repeats
from roughsql.io.sources.files.staging import different_columns, reader
from roughsql.sql import syntax as q
from roughsql.sql.engines.duckdb import DuckDB
from roughsql.sql.syntax import Expr, Relation


def open_parquet(inputs: Sequence[InputFile], engine: DuckDB) -> tuple[Relation, tuple[Field, ...]]:
    paths = exp.Array(expressions=[path_literal(file.path) for file in inputs])
    # Without union_by_name, later files would be cast to the first one's types.
    option = {"hive_partitioning": False} if len(inputs) == 1 else {"union_by_name": True}
    relation = reader("read_parquet", paths, **{k: q.lit(v) for k, v in option.items()})
    try:
        fields = describe(engine, relation)
        schemas = _names(paths, engine)
    except (RoughSQLError, UnicodeError) as error:
        which = inputs[0].name if len(inputs) == 1 else "One of the files"
        raise InputError(f"{which} is damaged, or isn't Parquet. {error}") from error
    names = schemas[0]
    refuse_repeats(names, inputs[0].name)
    for file, others in zip(inputs, schemas, strict=True):
        if sorted(others) != sorted(names):
            raise different_columns(inputs[0].name, names, file.name, others)
    # DuckDB renames columns that differ only by case, and adds those of key=value folders last.
    stored = [replace(f, name=name or f.name) for f, name in zip(fields, names, strict=False)]
    # pandas puts its index last, where it would be taken for the decision.
    stored.sort(key=lambda field: not field.name.startswith("__index_level_"))
    return relation, (*fields[len(names) :], *stored)


def _names(paths: Expr, engine: DuckDB) -> list[list[str]]:
    """The top-level column names of each file."""
    nodes = q.cols(["file_name", "name", "num_children"])
    names: dict[str, list[str]] = defaultdict(list)
    nested = 0
    for file, name, children in engine.fetch(q.select(nodes, reader("parquet_schema", paths))):
        if file not in names:
            names[file] = []
        elif nested:
            nested += (children or 0) - 1
        else:
            names[file].append(name)
            nested = children or 0
    return list(names.values())
