"""The table of text cells that every format without types of its own is loaded into."""

import codecs
import csv
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from types import SimpleNamespace

from sqlglot import exp

from roughsql.errors import InputError, listed
from roughsql.io.sources.fields import Field, Kind, Source, try_cast
from roughsql.io.sources.files.inputs import InputFile, path_literal, scratch_path
from roughsql.io.sources.files.margins import TOTAL
from roughsql.io.sources.files.records import LONGEST_RECORD, TextRecord, too_long
from roughsql.io.sources.style import Style
from roughsql.io.sources.text.columns import judged
from roughsql.io.sources.text.field import TextField
from roughsql.io.sources.text.shapes import NUMBER
from roughsql.options import Reading
from roughsql.sql import syntax as q
from roughsql.sql.syntax import Constant, Expr, Relation
from roughsql.sql.workspace import Workspace

MOST_COLUMNS = 20_000
"""A wider file is probably transposed, and planning its load would take minutes."""
LARGE_BYTES = 5_000_000
"""For speed only: in a smaller file, parsing a number in each scan costs nothing to speak of."""
LOADING: dict[str, Constant] = {"compression": "none", "buffer_size": 4 << 20}
"""A buffer holds two of the longest rows. DuckDB's own 32 MB a thread can't spill to disk."""
Finder = Callable[[int, str], str | None]
"""Given a column's position and a value, the file and line where it first stands."""


class Staging:
    """Collects the rows of one or more files, in order. A cell is as written, or NULL if empty."""

    def __init__(
        self, name: str, reading: Reading, workspace: Workspace, usual: Style | None = None
    ) -> None:
        self.name = name
        self.reading = reading
        self.usual = usual
        """How a model's table was written, if these rows are to be scored."""
        self.workspace = workspace
        self.engine = workspace.local
        is_usual = usual is not None and reading.missing is None
        self.missing = usual.missing if usual and is_usual else missing_marks(reading)
        self.table: Relation = q.table("")
        self.style = Style()
        self.names: list[str] = []
        """Empty for a column that has no name."""
        self.parsed: set[int] = set()
        """The columns that also have a `number` column."""
        self.declared: dict[int, Kind] = {}
        """The kinds that the files themselves give, by position."""
        self.types: dict[str | int, set[str]] = {}
        """For JSON and sheets, the types of each column's values, by its name or else position."""
        self.null_mark = ""
        """What the files have where a cell is NULL."""
        self.decision: str | None = None
        self.ignored: tuple[str, ...] = ()
        self.finders: list[Finder] = []
        self._held: set[str] = set()
        self._first_file = ""

    def in_utf8(self, file: InputFile) -> InputFile:
        """The file itself, or a copy if it has another encoding."""
        if self.reading.encoding is None and is_utf8(file.path):
            return file
        usual = self.usual.encoding if self.usual else ""
        other = None if usual.lower().startswith("utf") else usual or None
        return file.in_utf8(self.reading.encoding or other, self.workspace)

    def header(self) -> bool | None:
        """Whether the next file has a header. All files go the way of the first."""
        given = self.reading.header
        return any(self.names) if self.names else None if given is None else bool(given)

    @property
    def header_line(self) -> int | None:
        """The line that names the columns, if the user gave one."""
        return None if isinstance(self.reading.header, bool) else self.reading.header

    def adopt(self, style: Style, notes: Iterable[str]) -> None:
        """Record how a file was laid out, and tell what was skipped."""
        if self.style == Style():
            self.style = replace(style, encoding=self.reading.encoding or "")
            self.ignored = (self.names[0],) * style.row_names
        self.warn(*dict.fromkeys(notes))

    def append(
        self,
        file: str,
        names: Sequence[str],
        values: Sequence[Expr],
        rows: Relation,
        where: Expr | None = None,
        held: Collection[str] | None = None,
    ) -> None:
        """Add the `values` of `rows`, one for each of `names`.

        `held` has those of the missing marks that a value may be. No other is then looked for.
        """
        if len(names) > MOST_COLUMNS:
            raise InputError(
                f"{file} has {len(names):,} columns, and at most {MOST_COLUMNS:,} can be read."
            )
        order = self._positions(file, names) if self.names else range(len(names))
        texts = [q.named(values[there], cell(here).name) for here, there in enumerate(order)]
        if self.names or any(value != cell(p) for p, value in enumerate(values)):
            query = q.select(texts, rows, where=where)
        else:
            query = q.select([q.star()], rows, where=where)
        if self.parsed:
            parsed = {number(p).name: try_cast(cell(p), exp.DType.DOUBLE) for p in self.parsed}
            query = q.select([q.star(), *(q.named(x, name) for name, x in parsed.items())], query)
        if self.names:
            self.engine.execute(self.engine.sql(exp.Insert(this=self.table, expression=query)))
        else:
            self.table = self.engine.materialize(query)
            self.names, self._first_file = list(names), file
        self._held.update(self.missing if held is None else held)

    def append_records(
        self, file: str, names: Sequence[str], records: Callable[[], Iterable[TextRecord]]
    ) -> None:
        """Add rows that were split in Python. `records` reads them, as often as it is called."""
        path = scratch_path(self.workspace)
        with path.open("wb") as clean:
            # `writerow` returns what `write` does, which here is the line itself.
            writer = csv.writer(SimpleNamespace(write=str), quoting=csv.QUOTE_ALL)
            for line, cells in records():
                if clean.write(writer.writerow(cells).encode(errors="replace")) > LONGEST_RECORD:
                    raise too_long(f"{file}, line {line}")
        self.expect([cells for _, cells in islice(records(), 20)], path)
        texts = [cell(position) for position in range(len(names))]
        rows = read_csv(
            path_literal(path), (x.name for x in texts), Style(","), new_line=r"\r\n", **LOADING
        )
        self.append(file, names, texts, rows)
        path.unlink()
        self.finders.append(lambda position, value: find(file, records(), position, value))

    def expect(self, sample: Sequence[Sequence[str]], path: Path) -> None:
        """Have the load of a long file parse the columns that start with numbers.

        Later scans then needn't. A wrong guess costs only time.
        """
        row_bytes = len("".join(chain(*sample[:1])))
        is_long = path.stat().st_size > max(LARGE_BYTES, 10_000 * row_bytes)
        if is_long and not self.names and self.usual is None:
            columns = enumerate(zip(*sample, strict=False))
            self.parsed = {p for p, texts in columns if any(map(NUMBER.fullmatch, texts))}

    def source(self, files: tuple[Path, ...]) -> Source:
        """The table, with its kinds. Rows to score get none, since their model has settled them."""
        if self.usual is None:
            self._check_rows()
        marks = tuple(mark for mark in ("", *self.missing) if mark in self._held)
        names = self._fill_names()
        fields = tuple(self._field(position, name, marks) for position, name in names.items())
        source = Source(
            self.engine,
            self.table,
            fields,
            self.name,
            files,
            self.decision,
            ignored=self.ignored,
            reading=self.reading,
            layout=replace(self.style, missing=self.missing),
        )
        if self.usual is not None:
            return source
        declared = {name: self.declared[p] for p, name in names.items() if p in self.declared}
        return judged(source, declared)

    def warn(self, *notes: str) -> None:
        for note in notes:
            self.workspace.progress.warn(note)

    def _field(self, position: int, name: str, marks: tuple[str, ...]) -> Field:
        types = self.types.get(self.names[position] or position, set())
        if types and types <= {"OBJECT", "ARRAY"}:
            nested = q.cast(cell(position), exp.DType.JSON)
            return Field(name, nested, exp.DataType(this=exp.DType.JSON), None)
        if types == {"BOOLEAN"}:
            truth = q.cast(cell(position), exp.DType.BOOLEAN)
            return Field(name, truth, exp.DataType(this=exp.DType.BOOLEAN), Kind.NOMINAL)
        return TextField(
            name,
            cell(position),
            exp.DataType(this=exp.DType.TEXT),
            Kind.NOMINAL,
            marks=marks,
            loaded=True,
            types=frozenset({"DOUBLE"} if self.declared.get(position) is Kind.NUMBER else types),
            null_mark=self.null_mark,
            number=number(position) if position in self.parsed else None,
            place=partial(self._place, position),
        )

    def _check_rows(self) -> None:
        last = q.col("rowid").eq(q.subquery(q.select([q.count() - 1], self.table)))
        found = self.engine.fetch(q.select([cell(0)], self.table, where=last))
        if not found:
            raise InputError(f"{self.name} has no rows.")
        if TOTAL.fullmatch(label := found[0][0] or ""):
            advice = "If it sums the others, delete it."
            self.warn(f"{self.name}: the last row starts with {label!r}. {advice}")

    def _fill_names(self) -> dict[int, str]:
        """Each column's name. Trailing separators and a sheet's margins make no columns."""
        used = {position for position, name in enumerate(self.names) if name}
        if unnamed := sorted(set(range(len(self.names))) - used):
            [counts] = self.engine.fetch(q.select([q.count(cell(p)) for p in unnamed], self.table))
            used |= {position for position, count in zip(unnamed, counts, strict=True) if count}
        if not any(self.names):
            if not used:
                raise InputError(f"{self.name} has no values.")
            width = len(self.names) if self.usual else max(used) + 1
            return {position: f"c{position + 1}" for position in range(width)}

        def spare(name: str) -> str:
            return spare(name + "_") if name in self.names else name

        return {p: self.names[p] or spare(f"c{p + 1}") for p in sorted(used)}

    def _place(self, position: int, value: str) -> str | None:
        return next(filter(None, (finder(position, value) for finder in self.finders)), None)

    def _positions(self, file: str, names: Sequence[str]) -> Sequence[int]:
        """Where each of the table's columns is in another file."""
        if list(names) == self.names:
            return range(len(names))
        if all(names) and sorted(names) == sorted(self.names):
            return [names.index(name) for name in self.names]
        raise different_columns(self._first_file, self.names, file, names)


def cell(position: int) -> exp.Column:
    return q.col(f"cell_{position}")


def number(position: int) -> exp.Column:
    return q.col(f"number_{position}")


def is_utf8(path: Path) -> bool:
    """Whether a file is text in UTF-8, which has no zero byte."""
    decoder = codecs.getincrementaldecoder("utf-8")()
    with path.open("rb") as file, suppress(UnicodeError):
        while block := file.read(1 << 18):
            if "\0" in decoder.decode(block):
                return False
        return decoder.decode(b"", final=True) == ""
    return False


def read_csv(files: Expr, names: Iterable[str], style: Style, **more: Constant) -> Relation:
    """Files as columns of text. DuckDB guesses nothing, and fails on any irregular row."""
    more |= {"delim": style.separator, "quote": '"', "escape": '"'}
    more |= dict.fromkeys(("auto_detect", "header", "hive_partitioning"), False)
    options = {name: q.lit(value) for name, value in more.items()}
    if style.bare_missing:
        nulls = exp.Array(expressions=[q.lit(""), q.lit(style.bare_missing)])
        options |= {"nullstr": nulls, "allow_quoted_nulls": q.lit(False)}
    return reader("read_csv", files, columns=text_columns(names), **options)


def text_columns(names: Iterable[str]) -> Expr:
    """A reader's `columns`."""
    keys = (exp.Identifier(this=name, quoted=True) for name in names)
    text = q.lit("VARCHAR")
    return exp.Struct(expressions=[exp.PropertyEQ(this=key, expression=text) for key in keys])


def reader(function: str, files: Expr, **options: Expr) -> Relation:
    """A call of one of DuckDB's file readers."""
    settings = [exp.EQ(this=exp.Var(this=key), expression=value) for key, value in options.items()]
    return exp.Table(this=q.call(function, files, *settings))


def find(file: str, records: Iterable[TextRecord], position: int, value: str) -> str | None:
    lines = (line for line, cells in records if cells[position : position + 1] == [value])
    return next((f"{file}, line {line}" for line in lines), None)


def different_columns(
    first: str, expected: Collection[str], other: str, found: Collection[str]
) -> InputError:
    odd = sorted(set(expected) ^ set(found) - {""})
    detail = f"only one has {listed(odd)}" if odd else f"{len(expected)} against {len(found)}"
    return InputError(
        f"{first} and {other} have different columns: {detail}. Read files of one table at a time."
    )


def missing_marks(reading: Reading) -> tuple[str, ...]:
    if reading.missing is None:
        return ("?",)
    marks = reading.missing.split(",") if isinstance(reading.missing, str) else reading.missing
    return tuple(dict.fromkeys(filter(None, (str(mark).strip() for mark in marks))))
