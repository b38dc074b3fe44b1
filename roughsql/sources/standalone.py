"""A source as SQL that runs without roughsql, and reads the same cells."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count

from sqlglot import TokenType, exp, tokenize
from sqlglot.errors import TokenError

from roughsql.errors import InputError, RoughSQLError
from roughsql.options import Reading
from roughsql.queries import syntax as q
from roughsql.queries.syntax import Expr, Relation
from roughsql.sources.fields import Field, Source
from roughsql.sources.files.cells import is_utf8, read_csv, reader, text_columns
from roughsql.sources.files.inputs import Format, Input, find_inputs, path_literal
from roughsql.sources.files.records import PADDING
from roughsql.sources.text.field import TextField
from roughsql.workspace import Workspace

STAND_IN = "source_table"
"""The table that takes the place of a source that the engine can't read alone."""
LONGEST_NAME = 50

Stored = Callable[[Field], Expr]
"""The column of a relation that holds a field."""


@dataclass(frozen=True)
class Standalone:
    relation: Relation
    fields: Mapping[str, Field]
    """By the source's names. They read `relation`, each from one named column."""
    needs_loading: bool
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
    """A file is read by DuckDB's own readers only if that gives the very cells that we loaded."""
    if reading.query is not None:
        # The line ends keep a closing comment from hiding the bracket.
        text = exp.Var(this=f"\n{_one_statement(reading.query, source.engine.dialect.name)}\n")
        return _named(source, exp.Subquery(this=text), needs_loading=False)
    if reading.table is not None:
        table = source.engine.find_table(reading.table).copy()
        if source.engine.is_local and (source.files or table.catalog == "temp"):
            table.set("catalog", None)  # A file has another name each time it is attached.
        return _named(source, table, needs_loading=False)
    first = None
    with suppress(InputError):  # The folder of a table, or an archive of several files.
        first = find_inputs(str(source.files[0]), workspace)[0] if source.files else None
    if first and first.format is Format.PARQUET and first.path == first.origin:
        return Standalone(source.relation, {field.name: field for field in source.fields}, False)
    if not (first and first.format is Format.JSON) and not all(
        isinstance(field, TextField) and field.loaded for field in source.fields
    ):
        return _named(source, q.table(STAND_IN), needs_loading=True)
    if first and first.format in (Format.DELIMITED, Format.JSON):
        loaded = Standalone(source.relation, {field.name: field for field in source.fields}, False)
        with suppress(RoughSQLError):
            candidate = _reread(source, first)
            if _digest(source, candidate, decision) == _digest(source, loaded, decision):
                return candidate
    names = _aliases(source)
    texts = _from_text(
        source, q.table(STAND_IN), lambda f: _trimmed(q.text(q.quoted(names[f.name])))
    )
    marks = source.layout.missing
    fields = {
        n: replace(f, marks=marks) if isinstance(f, TextField) else f
        for n, f in texts.fields.items()
    }
    return replace(texts, fields=fields, needs_loading=True)


def _one_statement(sql: str, dialect: str) -> str:
    """A query without its closing semicolon."""
    with suppress(TokenError):
        tokens = [t for t in tokenize(sql, dialect) if t.token_type is not TokenType.SEMICOLON]
        return sql[tokens[0].start : tokens[-1].end + 1]
    return sql.strip().rstrip(";")


def _aliases(source: Source) -> dict[str, str]:
    names, folds = Names(), not source.engine.dialect.names_differ_by_case
    return {f.name: names.fresh(f.name) if folds else f.name for f in source.fields}


def _named(source: Source, relation: Relation, needs_loading: bool) -> Standalone:
    """A relation whose columns have the source's own names and types."""
    names = _aliases(source)
    fields = {f.name: replace(f, raw=q.quoted(names[f.name])) for f in source.fields}
    return Standalone(relation, fields, needs_loading)


def _from_text(source: Source, relation: Relation, stored: Stored) -> Standalone:
    """The source's fields over a relation of text."""
    names, cells, fields = _aliases(source), [], {}
    for field in source.fields:
        name, text = names[field.name], stored(field)
        typed = field.raw.transform(lambda n, text=text: text if isinstance(n, exp.Column) else n)
        cells.append(typed if typed == q.quoted(name) else q.named(typed, name, quote=True))
        moved = replace(field, raw=q.quoted(name))
        fields[field.name] = replace(moved, number=None) if isinstance(moved, TextField) else moved
    as_it_is = all(isinstance(one, exp.Column) for one in cells)
    return Standalone(
        relation if as_it_is else q.subquery(q.select(cells, relation)), fields, False
    )


def _reread(source: Source, first: Input) -> Standalone:
    """The files through DuckDB's own reader, laid out as the source's record says."""
    paths = [path_literal(path) for path in source.files]
    files = paths[0] if len(paths) == 1 else exp.Array(expressions=paths)
    names, style = _aliases(source), source.layout
    if first.format is Format.JSON:
        rows = reader("read_json", files, columns=text_columns(names.values()))
        return _from_text(source, rows, lambda field: q.quoted(names[field.name]))
    spare, held = Names(list(names.values())), {_position(f): f.name for f in source.fields}
    columns = [
        names[held[p]] if p in held else spare.fresh("unnamed") for p in range(max(held) + 1)
    ]
    options = {"skip": q.lit(style.skipped)}
    if not is_utf8(first.path):
        with first.path.open("rb") as file:
            options["encoding"] = q.lit("utf-16" if file.read(2) == b"\xff\xfe" else "latin-1")
    if style.untidy:
        options |= {
            "null_padding": q.lit(True),
            "strict_mode": q.lit(False),
            "parallel": q.lit(False),
        }
    rows = read_csv(files, columns, style, **options)
    cleaned = _trimmed if style.untidy else lambda text: text
    return _from_text(source, rows, lambda field: cleaned(q.quoted(names[field.name])))


def _position(field: Field) -> int:
    """Where a field stands in a delimited file."""
    return int(field.raw.name.rpartition("_")[2])


def _trimmed(text: Expr) -> Expr:
    return exp.Nullif(this=q.call("trim", text, q.lit(PADDING)), expression=q.lit(""))


def _digest(source: Source, rows: Standalone, decision: str) -> object:
    """Sums up the cells of the rows that have a decision, whatever their order."""
    cells = [field.raw for field in rows.fields.values() if field.kind is not None]
    sums = [q.count(), exp.Sum(this=q.call("hash", *cells))]
    labelled = q.not_null(rows.fields[decision].raw)
    return source.engine.fetch(q.select(sums, rows.relation, where=labelled))
