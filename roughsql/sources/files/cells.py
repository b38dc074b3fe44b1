"""The table of text cells that every format but Parquet is loaded into."""

import csv
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import islice
from pathlib import Path

from sqlglot import exp

from roughsql.errors import InputError, listed
from roughsql.options import Reading
from roughsql.queries import syntax as q
from roughsql.queries.syntax import Expr, Relation
from roughsql.sources.fields import Kind
from roughsql.sources.files.field import try_cast
from roughsql.sources.files.inputs import Input, path_literal, scratch_path
from roughsql.sources.files.records import Record
from roughsql.sources.files.shapes import NUMBER
from roughsql.workspace import Workspace

MOST_COLUMNS = 20_000
LARGE_BYTES = 5_000_000
Finder = Callable[[int, str], str | None]
"""Given a column's position and a value, the file and line where it first stands."""


class Cells:
    """Collects the rows of one or more files, in order. A missing cell is NULL."""

    def __init__(self, name: str, reading: Reading, workspace: Workspace) -> None:
        self.name = name
        self.reading = reading
        self.workspace = workspace
        self.engine = workspace.local
        self.missing = missing_marks(reading)
        self.table: Relation = q.table("")
        self.names: list[str] = []
        """Empty for a column that has no name."""
        self.parsed: list[int] = []
        """The columns that also have a `number` column."""
        self.declared: dict[int, Kind] = {}
        """The kinds that the files themselves give, by position."""
        self.json_types: dict[int, set[str]] = {}
        """For JSON, the types of each column's values."""
        self.decimal: str | None = None
        """The decimal mark that the format suggests, for numbers that don't show theirs."""
        self.decision: str | None = None
        self.ignored: tuple[str, ...] = ()
        self.finders: list[Finder] = []
        self._first_file = ""

    def in_utf8(self, file: Input) -> Input:
        return file.in_utf8(self.reading.encoding, self.workspace)

    def header(self) -> bool | None:
        """Whether the next file has a header. All files go the way of the first."""
        return any(self.names) if self.names else self.reading.header

    def append(
        self,
        file: str,
        names: Sequence[str],
        values: Sequence[Expr],
        rows: Relation,
        where: Expr | None = None,
    ) -> None:
        """Add the `values` of `rows`, one for each of `names`."""
        if len(names) > MOST_COLUMNS:
            raise InputError(
                f"{file} has {len(names):,} columns, and at most {MOST_COLUMNS:,} can be read."
            )
        order = self._positions(file, names) if self.names else range(len(names))
        texts = [q.named(values[there], cell(here).name) for here, there in enumerate(order)]
        numbers = [
            q.named(try_cast(cell(p), exp.DType.DOUBLE), number(p).name) for p in self.parsed
        ]
        query = q.select([exp.Star(), *numbers], q.select(texts, rows, where=where))
        if self.names:
            self.engine.execute(self.engine.sql(exp.Insert(this=self.table, expression=query)))
        else:
            self.table = self.engine.materialize(query)
            self.names, self._first_file = list(names), file

    def append_records(
        self, file: str, names: Sequence[str], records: Callable[[], Iterable[Record]]
    ) -> None:
        """Add rows that were split in Python. `records` reads them, as often as it is called."""
        path = scratch_path(self.workspace)
        with path.open("w", encoding="utf-8", errors="replace", newline="") as clean:
            csv.writer(clean, quoting=csv.QUOTE_ALL).writerows(cells for _, cells in records())
        self.expect([cells for _, cells in islice(records(), 20)], path)
        nulls = exp.Array(expressions=[q.lit(mark) for mark in ("", *self.missing)])
        rows = read_csv(path, len(names), ",", new_line=q.lit(r"\r\n"), nullstr=nulls)
        self.append(file, names, [cell(p) for p in range(len(names))], rows)
        path.unlink()
        self.finders.append(lambda position, value: find(file, records(), position, value))

    def expect(self, sample: Sequence[Sequence[str]], path: Path) -> None:
        """Have the load of a large file parse the columns that start with numbers.

        Later scans then needn't. A wrong guess costs only time.
        """
        if not self.names and path.stat().st_size > LARGE_BYTES:
            columns = enumerate(zip(*sample, strict=False))
            self.parsed = [p for p, texts in columns if any(map(NUMBER.fullmatch, texts))]

    def place(self, position: int, value: str) -> str:
        """Where a value first stands in a column, for a message."""
        places = (finder(position, value) for finder in self.finders)
        return next(filter(None, places), self.name)

    def warn(self, *notes: str) -> None:
        for note in notes:
            self.workspace.progress.warn(note)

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


def read_csv(path: Path, width: int, separator: str, **more: Expr) -> Relation:
    """A UTF-8 file as text columns. DuckDB guesses nothing, and fails on any irregular row."""
    columns = ", ".join(f"{cell(position).name}: 'VARCHAR'" for position in range(width))
    return reader(
        "read_csv",
        path_literal(path),
        columns=exp.Var(this=f"{{{columns}}}"),
        delim=q.lit(separator),
        quote=q.lit('"'),
        escape=q.lit('"'),
        auto_detect=q.lit(False),
        header=q.lit(False),
        hive_partitioning=q.lit(False),
        compression=q.lit("none"),
        **more,
    )


def unless_among(text: Expr, marks: Sequence[str]) -> Expr:
    """NULL where the text is one of `marks`."""
    return q.case((text.isin(*map(q.lit, marks)), q.lit(None)), default=text) if marks else text


def reader(function: str, files: Expr, **options: Expr) -> Relation:
    """A call of one of DuckDB's file readers."""
    settings = [exp.EQ(this=exp.Var(this=key), expression=value) for key, value in options.items()]
    return exp.Table(this=q.call(function, files, *settings))


def find(file: str, records: Iterable[Record], position: int, value: str) -> str | None:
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
