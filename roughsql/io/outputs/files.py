"""Writes a source's rows as a file, or hands them over as Arrow."""

import re
from collections.abc import Mapping, Sequence
from itertools import compress
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING

from sqlglot import exp

from roughsql.errors import InputError
from roughsql.io.outputs.carried import as_written, carried
from roughsql.io.outputs.sheet import SHEET_ROWS, write_sheet
from roughsql.io.sources.fields import Field, Source, not_nan
from roughsql.io.sources.files.records import PADDING
from roughsql.sql import syntax as q
from roughsql.sql.engines.duckdb import DuckDB
from roughsql.sql.syntax import Expr, Relation
from roughsql.sql.workspace import Workspace

if TYPE_CHECKING:
    import pyarrow as pa

SEPARATORS = {".csv": ",", ".tsv": "\t"}
JSON_LINES = (".jsonl", ".ndjson")
NONE: Mapping[str, Expr] = MappingProxyType({})
FORMULA = r"^(\s*[=+@-]|[\t\r])"
"""The start of text that a spreadsheet would run."""
SIGNED = "^[-+][0-9.,]*([eE][-+]?[0-9]+)?$"
"""A number or a lone sign, such as the label +, starts like a formula but is harmless."""


def write_table(
    source: Source,
    fields: Sequence[Field],
    path: Path,
    workspace: Workspace,
    *,
    extra: Mapping[str, Expr] = NONE,
    relation: Relation | None = None,
    as_read: bool = False,
) -> None:
    """Write `fields`, then the `extra` columns, in the format that the path's extension names.

    `relation` stands in for the source's own, when the caller has joined or filtered it. In a typed
    format the fields are only carried, unless they are wanted `as_read`: 1.234,5 as a number.
    CSV can't mark a cell as text, so there an `extra` one that looks like a formula gains a `'`.
    """
    suffix = table_suffix(path)
    if suffix in SEPARATORS:
        cells = [as_written(field, as_read) for field in fields]
    elif as_read:
        cells = [field.reuse() for field in fields]
    else:
        cells = carried(source, fields, relation, has_decimals=suffix not in JSON_LINES)
    names, query = _select(source, fields, cells, extra, relation)
    if suffix == ".xlsx":
        query = q.select([exp.Star()], query, limit=SHEET_ROWS + 1)
        write_sheet(source.engine.fetch_arrow(query).rename_columns(names), path)
        return
    engine, rows = workspace.local.bring(source.engine, query)
    if suffix == ".parquet":
        _write_parquet(engine, rows, names, path)
    elif suffix in SEPARATORS:
        _write_delimited(engine, rows, names, path, SEPARATORS[suffix], len(fields))
    else:
        _write_json_lines(engine, rows, names, path)


def to_arrow(
    source: Source,
    fields: Sequence[Field],
    *,
    extra: Mapping[str, Expr] = NONE,
    relation: Relation | None = None,
    limit: int | None = None,
) -> "pa.Table":
    """The table that `write_table` would write as Parquet, or its first rows."""
    names, query = _select(source, fields, carried(source, fields, relation), extra, relation)
    query = query if limit is None else query.limit(limit)
    return source.engine.fetch_arrow(query).rename_columns(names)


def table_suffix(path: Path) -> str:
    name = path.name.lower()
    suffix = Path(name.removesuffix(".gz")).suffix
    is_text = suffix in SEPARATORS or suffix in JSON_LINES
    if not (is_text or name.endswith((".parquet", ".xlsx"))):
        raise InputError(
            f"Can't tell which format to write {path} in. End its name with .csv, .tsv, .jsonl"
            " (each with .gz if you like), .parquet or .xlsx."
        )
    return suffix


def _select(
    source: Source,
    fields: Sequence[Field],
    cells: Sequence[Expr],
    extra: Mapping[str, Expr],
    relation: Relation | None,
) -> tuple[list[str], exp.Select]:
    """The output's names, and its rows under names that no engine folds or shortens."""
    items = [q.named(cell, _column(p).name) for p, cell in enumerate([*cells, *extra.values()])]
    names = [*(field.name for field in fields), *extra]
    return names, q.select(items, source.relation if relation is None else relation)


def _column(position: int) -> exp.Column:
    return q.col(f"out_{position}")


def _write_delimited(
    engine: DuckDB,
    rows: Relation,
    names: Sequence[str],
    path: Path,
    separator: str,
    first_extra: int,
) -> None:
    # DuckDB leaves bare what a reader would trim or split at, so such columns are quoted whole.
    risk = f"^[{PADDING}]|[{PADDING}]$|[;|\t{', ' if len(names) == 1 else ''}]"
    described = engine.describe(rows)
    columns = q.cols(name for name, _ in described)
    texts = [name for name, type_ in described if type_.is_type(exp.DType.TEXT, exp.DType.ENUM)]
    risks = [q.call("regexp_matches", q.text(q.col(name)), q.lit(risk)) for name in texts]
    is_empty = q.all_of(map(q.is_null, columns))
    [(has_empty, *risky)] = engine.fetch(q.select(map(q.maximum, [is_empty, *risks]), rows))
    cells = [
        _without_formula(q.text(column))
        if place >= first_extra and column.name in texts
        else column
        for place, column in enumerate(columns)
    ]
    if has_empty:  # a reader would skip an empty row
        cells[0] = q.case((is_empty, q.lit("?")), default=q.text(cells[0]))
    header = separator.join(
        '"' + name.replace('"', '""') + '"' if re.search(f'{risk}|[,"\r\n]', name) else name
        for name in names
    )
    # HEADER would rename columns that differ only by case. With no rows, has_empty is NULL.
    prefix = header if has_empty is None else header + "\n"
    options = _text_options(path, delimiter=separator, prefix=prefix, suffix="\n")
    if any(risky):
        options += f", FORCE_QUOTE ({', '.join(compress(texts, risky))})"
    items = [q.named(cell, column.name) for cell, column in zip(cells, columns, strict=True)]
    _copy(engine, q.select(items, rows), path, options)


def _without_formula(text: Expr) -> Expr:
    is_formula = q.all_of([q.matches(text, FORMULA), ~q.matches(text, SIGNED)])
    return q.case((is_formula, q.call("concat", q.lit("'"), text)), default=text)


def _write_json_lines(engine: DuckDB, rows: Relation, names: Sequence[str], path: Path) -> None:
    pairs: list[Expr] = []
    for name, (column, type_) in zip(names, engine.describe(rows), strict=True):
        is_float = type_.is_type(exp.DType.FLOAT, exp.DType.DOUBLE)
        pairs += [q.lit(name), not_nan(q.col(column)) if is_float else q.col(column)]
    objects = q.select([q.call("json_object", *pairs)], rows)
    _copy(engine, objects, path, _text_options(path, quote="", escape=""))


def _write_parquet(engine: DuckDB, rows: Relation, names: Sequence[str], path: Path) -> None:
    if len({name.lower() for name in names}) == len(names):
        columns = [q.named(_column(p), name, quote=True) for p, name in enumerate(names)]
        _copy(engine, q.select(columns, rows), path, "FORMAT parquet")
    else:  # COPY would rename columns that differ only by case
        import pyarrow.parquet

        table = engine.fetch_arrow(q.select([exp.Star()], rows))
        pyarrow.parquet.write_table(table.rename_columns(names), path)


def _text_options(path: Path, **options: str) -> str:
    options["compression"] = "gzip" if path.suffix.lower() == ".gz" else "none"
    settings = (f"{key.upper()} {q.lit(value).sql('duckdb')}" for key, value in options.items())
    return ", ".join(["FORMAT csv", "HEADER false", *settings])


def _copy(engine: DuckDB, query: exp.Select, path: Path, options: str) -> None:
    target = engine.sql(q.lit(str(path.absolute())))
    engine.execute(f"COPY ({engine.sql(query)}) TO {target} ({options})")
