"""A source as SQL that runs without roughsql, and reads the same cells."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from io import StringIO
from itertools import count, islice, product

from sqlglot import TokenType, exp, tokenize
from sqlglot.errors import TokenError

from roughsql.errors import InputError, RoughSQLError
from roughsql.options import Reading
from roughsql.queries import syntax as q
from roughsql.queries.syntax import Expr, Relation
from roughsql.sources.fields import Field, Source
from roughsql.sources.files.cells import Cells, reader
from roughsql.sources.files.delimited import SEPARATORS
from roughsql.sources.files.field import TextField
from roughsql.sources.files.inputs import Format, Input, find_inputs, path_literal
from roughsql.sources.files.layout import SAMPLE_RECORDS, find_layout
from roughsql.sources.files.records import PADDING, SPACES, Splitter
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
        isinstance(field, TextField) for field in source.fields
    ):
        return _named(source, q.table(STAND_IN), needs_loading=True)
    marks = Cells(source.name, reading, workspace).missing
    if first and first.format in (Format.DELIMITED, Format.JSON):
        loaded = Standalone(source.relation, {field.name: field for field in source.fields}, False)
        wanted = _digest(source, loaded, decision)
        for candidate in _file_readings(source, first, reading, marks):
            with suppress(RoughSQLError):
                if _digest(source, candidate, decision) == wanted:
                    return candidate
    names = _aliases(source)

    def as_text(field: Field) -> Expr:
        return _cleaned(q.text(q.quoted(names[field.name])), marks, trim=True)

    return replace(_from_text(source, q.table(STAND_IN), as_text), needs_loading=True)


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


def _file_readings(
    source: Source, first: Input, reading: Reading, marks: Sequence[str]
) -> Iterator[Standalone]:
    """Ways in which DuckDB might read the files, the plainest first."""
    paths = [path_literal(path) for path in source.files]
    files = paths[0] if len(paths) == 1 else exp.Array(expressions=paths)
    names = _aliases(source)
    if first.format is Format.JSON:
        rows = reader("read_json", files, columns=_text_columns(list(names.values())))
        yield _from_text(source, rows, lambda f: _cleaned(q.quoted(names[f.name]), marks, False))
        return
    spare, by_position = Names(list(names.values())), {_position(f): f for f in source.fields}
    for separator, skip, width in _layouts(first, reading, marks):
        columns = [
            names[by_position[place].name] if place in by_position else spare.fresh("unnamed")
            for place in range(width)
        ]
        for encoding, trim, ragged in product(("utf-8", "latin-1", "utf-16"), (0, 1), (0, 1)):
            options = {
                "auto_detect": q.lit(False),
                "header": q.lit(False),
                "skip": q.lit(skip),
                "delim": q.lit(separator),
                "quote": q.lit('"'),
                "escape": q.lit('"'),
                "nullstr": exp.Array(expressions=[q.lit(mark) for mark in ("", *marks)]),
                "hive_partitioning": q.lit(False),
                **({"encoding": q.lit(encoding)} if encoding != "utf-8" else {}),
                **({"null_padding": q.lit(True), "strict_mode": q.lit(False)} if ragged else {}),
            }
            rows = reader("read_csv", files, **options, columns=_text_columns(columns))

            def stored(field: Field, trim: int = trim) -> Expr:
                text = q.quoted(names[field.name])
                return _cleaned(text, marks, trim=True) if trim else text

            yield _from_text(source, rows, stored)


def _layouts(file: Input, reading: Reading, marks: Sequence[str]) -> list[tuple[str, int, int]]:
    """The separator, records above the data and width, for each separator that splits the file."""
    found, given = [], [reading.separator] if len(reading.separator or "") == 1 else []
    with file.path.open("rb") as raw:
        head = raw.read(1 << 22)
    wide = head.startswith((b"\xff\xfe", b"\xfe\xff"))
    lines = head.decode(reading.encoding or ("utf-16" if wide else "utf-8-sig"), "replace")
    for separator in dict.fromkeys([*filter(None, given), *SEPARATORS, SPACES]):
        with suppress(RoughSQLError):
            records = Splitter(separator).records(StringIO(lines, newline=""), file.name)
            sample = list(islice(records, SAMPLE_RECORDS))
            layout = find_layout(file.name, sample, reading.header, marks)
            if len(layout.names) > 1:
                start = layout.sample[0].line
                # DuckDB skips records, and a quoted cell may span lines.
                above = (text for line, cells in sample if line < start for text in cells)
                skip = start - 1 - sum(text.count("\n") for text in above)
                found.append((separator, skip, len(layout.names)))
    return found


def _position(field: Field) -> int:
    """Where a field stands in a delimited file."""
    return int(field.raw.name.rpartition("_")[2])


def _text_columns(names: Sequence[str]) -> Expr:
    keys = (exp.Identifier(this=name, quoted=True) for name in names)
    return exp.Struct(
        expressions=[exp.PropertyEQ(this=k, expression=q.lit("VARCHAR")) for k in keys]
    )


def _cleaned(text: Expr, marks: Sequence[str], trim: bool) -> Expr:
    if trim:
        text = q.call("trim", text, q.lit(PADDING))
    for mark in ("", *marks):
        text = exp.Nullif(this=text, expression=q.lit(mark))
    return text


def _digest(source: Source, rows: Standalone, decision: str) -> object:
    """Sums up the cells of the rows that have a decision, whatever their order."""
    cells = [field.raw for field in rows.fields.values() if field.kind is not None]
    sums = [q.count(), exp.Sum(this=q.call("hash", *cells))]
    labelled = q.not_null(rows.fields[decision].raw)
    return source.engine.fetch(q.select(sums, rows.relation, where=labelled))
