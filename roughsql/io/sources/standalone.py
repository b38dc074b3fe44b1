"""A source as SQL that runs without roughsql, and reads the same cells."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count

from sqlglot import exp

from roughsql.errors import RoughSQLError
from roughsql.io.sources.fields import Field, Source
from roughsql.io.sources.files.inputs import Format, InputFile, find_inputs, path_literal
from roughsql.io.sources.files.records import PADDING
from roughsql.io.sources.files.staging import is_utf8, read_csv, reader, text_columns
from roughsql.io.sources.text.field import TextField
from roughsql.options import Reading
from roughsql.sql import syntax as q
from roughsql.sql.engines.opening import first_bytes
from roughsql.sql.engines.warehouse import one_statement
from roughsql.sql.syntax import Constant, Expr, Relation
from roughsql.sql.workspace import Workspace

STAND_IN = "source_table"
"""The table that takes the place of a source that the engine can't read alone."""
LONGEST_NAME = 50
"""Bytes. That leaves room for a suffix within PostgreSQL's 63."""


@dataclass(frozen=True)
class Standalone:
    relation: Relation
    fields: Mapping[str, Field]
    """By the source's names. They read `relation`, each from one named column."""
    needs_loading: bool = False
    """Whether the user must first load the source as the table STAND_IN."""


class Names:
    """Hands out column names that differ even where case is ignored."""

    def __init__(self, taken: Sequence[str] = ()) -> None:
        self._taken = {name.lower() for name in taken}

    def fresh(self, name: str) -> str:
        spellings = (f"{name}_{number}" if number else name for number in count())
        found = next(spelling for spelling in spellings if spelling.lower() not in self._taken)
        self._taken.add(found.lower())
        return found

    def derived(self, name: str, suffix: str) -> str:
        """A name that is short enough for every engine."""
        return self.fresh(f"{name.encode()[:LONGEST_NAME].decode(errors='ignore')}_{suffix}")


def standalone(source: Source, decision: str, reading: Reading, workspace: Workspace) -> Standalone:
    """A file is read by DuckDB's own reader only if that gives the very cells that we loaded."""
    engine, spare = source.engine, Names()
    is_cased = engine.dialect.names_differ_by_case
    fields = {f.name: f.moved(f.name if is_cased else spare.fresh(f.name)) for f in source.fields}
    if reading.query is not None:
        # The line ends keep a closing comment from hiding the bracket.
        text = exp.Var(this=f"\n{one_statement(reading.query, engine.dialect)}\n")
        return Standalone(exp.Subquery(this=text), fields)
    if reading.table is not None:
        table = engine.find_table(reading.table).copy()
        if engine.is_local and (source.files or table.catalog == "temp"):
            table.set("catalog", None)  # A file has another name each time it is attached.
        return Standalone(table, fields)
    own = Standalone(source.relation, {field.name: field for field in source.fields})
    # This fails for the folder of a table, an archive, or rows that DuckDB can't split.
    with suppress(RoughSQLError):
        for first in find_inputs(str(source.files[0]), workspace)[:1] if source.files else ():
            if first.format is Format.PARQUET and first.path == first.origin:
                return own
            if first.format in (Format.DELIMITED, Format.JSON):
                reread = Standalone(_reread(source, first, fields, spare), fields)
                if _digest(source, reread, decision) == _digest(source, own, decision):
                    return reread
    loaded = {
        name: replace(field, marks=source.layout.missing)
        for name, field in fields.items()
        if isinstance(field, TextField) and field.loaded
    }
    rows = _cleaned(q.table(STAND_IN), fields, trim=True) if loaded else q.table(STAND_IN)
    return Standalone(rows, fields | loaded, needs_loading=True)


def _reread(
    source: Source, first: InputFile, fields: Mapping[str, Field], spare: Names
) -> Relation:
    """The files through DuckDB's own reader, laid out as the source's record says."""
    files, style = exp.Array(expressions=list(map(path_literal, source.files))), source.layout
    if first.format is Format.JSON:
        columns = text_columns(field.raw.name for field in fields.values())
        return _cleaned(reader("read_json", files, columns=columns), fields, trim=False)
    held = {int(f.raw.name.rpartition("_")[2]): fields[f.name].raw.name for f in source.fields}
    names = [held.get(position) or spare.fresh("unnamed") for position in range(max(held) + 1)]
    options: dict[str, Constant] = {"skip": style.skipped}
    if not is_utf8(first.path):
        options["encoding"] = "utf-16" if first_bytes(first.path, 2) == b"\xff\xfe" else "latin-1"
    if style.untidy:
        options |= {"null_padding": True, "strict_mode": False, "parallel": False}
    rows = read_csv(files, names, style, **options)
    return _cleaned(rows, fields, trim=True) if style.untidy else rows


def _cleaned(rows: Relation, fields: Mapping[str, Field], trim: bool) -> Relation:
    """Each column of `rows` in its field's type, and text without its padding."""

    def cell(field: Field) -> Expr:
        value = exp.Cast(this=field.raw, to=field.type)
        if not (trim and isinstance(field, TextField)):
            return value
        return q.call("nullif", q.call("trim", value, q.lit(PADDING)), q.lit(""))

    cells = (q.named(cell(field), field.raw.name, quote=True) for field in fields.values())
    return q.subquery(q.select(cells, rows))


def _digest(source: Source, rows: Standalone, decision: str) -> object:
    """Sums up the cells of the rows that have a decision, whatever their order."""
    cells = [field.raw for field in rows.fields.values() if field.kind is not None]
    sums = [q.count(), exp.Sum(this=q.call("hash", *cells))]
    labelled = q.not_null(rows.fields[decision].raw)
    return source.engine.fetch(q.select(sums, rows.relation, where=labelled))
